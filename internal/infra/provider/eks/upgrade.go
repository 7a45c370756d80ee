package eks

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"

	"argosy.example/argosy/internal/infra/provider"
	"argosy.example/argosy/internal/infra/spec"
)

// maxSkew is how many minor versions Kubernetes lets a node trail the control plane.
const maxSkew = 3

// minor reads N of "1.N", and is 0 for anything else.
func minor(version string) int {
	rest, _ := strings.CutPrefix(spec.MinorVersion(version), "1.")
	n, _ := strconv.Atoi(rest)
	return n
}

// upgrades moves the control plane one minor version at a time, and then the nodes. On a long way,
// the nodes also catch up in between.
func (p *cluster) upgrades(live *types.Cluster, groups map[string]*types.Nodegroup) []provider.Change {
	from, to := minor(aws.ToString(live.Version)), minor(p.spec.KubernetesVersion)
	if from == 0 || p.spec.KubernetesVersion == "" {
		return nil
	} else if to < from {
		return []provider.Change{{Summary: fmt.Sprintf("the cluster runs 1.%d, and kubernetesVersion %s would be a downgrade", from, p.spec.KubernetesVersion)}}
	}
	var changes []provider.Change
	versions := map[string]int{}
	for name, group := range groups {
		if version := minor(aws.ToString(group.Version)); version != 0 && group.AmiType != types.AMITypesCustom {
			versions[name] = version
		}
	}
	catchUp := func(plane, olderThan int) {
		for _, name := range slices.Sorted(maps.Keys(versions)) {
			if versions[name] < olderThan {
				changes, versions[name] = append(changes, p.upgradeGroup(name, fmt.Sprint("1.", plane))), plane
			}
		}
	}
	for next := from + 1; next <= to; next++ {
		catchUp(next-1, next-maxSkew)
		changes = append(changes, p.upgradePlane(fmt.Sprint("1.", next)))
	}
	catchUp(to, to)
	return changes
}

func (p *cluster) upgradePlane(version string) provider.Change {
	return provider.Change{Summary: "upgrade the control plane to " + version, Apply: func(ctx context.Context) error {
		return p.update(ctx, "the control plane to reach "+version, "", func(ctx context.Context) (*types.Update, error) {
			out, err := p.eks.UpdateClusterVersion(ctx, &eks.UpdateClusterVersionInput{Name: &p.name, Version: &version})
			if err != nil {
				return nil, err
			}
			return out.Update, nil
		}, func(ctx context.Context) (bool, error) {
			live, err := p.mustDescribe(ctx)
			return err == nil && live.Status == types.ClusterStatusActive && aws.ToString(live.Version) == version, err
		})
	}}
}

func (p *cluster) upgradeGroup(name, version string) provider.Change {
	return provider.Change{Summary: "upgrade the node group " + name + " to " + version, Apply: func(ctx context.Context) error {
		return p.update(ctx, "the node group "+name+" to reach "+version, name, func(ctx context.Context) (*types.Update, error) {
			out, err := p.eks.UpdateNodegroupVersion(ctx, &eks.UpdateNodegroupVersionInput{
				ClusterName:   &p.name,
				NodegroupName: &name,
				Version:       &version,
			})
			if err != nil {
				return nil, err
			}
			return out.Update, nil
		}, func(ctx context.Context) (bool, error) {
			live, err := p.describeGroup(ctx, name)
			return live != nil && live.Status == types.NodegroupStatusActive && aws.ToString(live.Version) == version, err
		})
	}}
}

// update starts an update of the cluster, or of one group, and waits for it. It first waits for any
// that is under way: that may be this same one, started by a run that was stopped.
func (p *cluster) update(ctx context.Context, what, group string, start func(context.Context) (*types.Update, error), arrived func(context.Context) (bool, error)) error {
	if _, err := p.awaitActive(ctx); err != nil {
		return err
	}
	var started *types.Update
	done := false
	err := p.Await(ctx, "another update to end", upgradeTimeout, func(ctx context.Context) (_ bool, err error) {
		done, err = arrived(ctx)
		if done || err != nil {
			return true, err
		}
		started, err = start(ctx)
		if inUse(err) {
			return false, nil
		}
		return true, err
	})
	if done || err != nil {
		return err
	}
	return p.Await(ctx, what, upgradeTimeout, func(ctx context.Context) (bool, error) {
		if done, err := arrived(ctx); done || err != nil || started == nil {
			return done, err
		}
		if started.Status == types.UpdateStatusInProgress {
			input := &eks.DescribeUpdateInput{Name: &p.name, UpdateId: started.Id}
			if group != "" {
				input.NodegroupName = &group
			}
			out, err := p.eks.DescribeUpdate(ctx, input)
			if err != nil || out.Update == nil {
				return false, err
			}
			started = out.Update
		}
		return started.Status == types.UpdateStatusSuccessful, updateFault(started)
	})
}

func updateFault(update *types.Update) error {
	if update.Status != types.UpdateStatusFailed && update.Status != types.UpdateStatusCancelled {
		return nil
	}
	var details []string
	for _, detail := range update.Errors {
		details = append(details, fmt.Sprintf("%s: %s", detail.ErrorCode, aws.ToString(detail.ErrorMessage)))
	}
	return fmt.Errorf("the update %s ended as %s [%s]", aws.ToString(update.Id), update.Status, strings.Join(details, "; "))
}
