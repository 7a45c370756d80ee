// Package alert watches the fleet for the conditions that rules name, and tells their receivers
// once when each starts and once when it ends.
package alert

import (
	"argosy.example/argosy/internal/fleet"
)

// NormalizeRule tidies a rule, and refuses one that cannot work or names no condition.
func NormalizeRule(rule *fleet.Rule) error {
	if err := rule.Normalize(); err != nil {
		return err
	}
	return CheckCondition(rule.When)
}
