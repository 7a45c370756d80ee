package doctor

import (
	"context"
	"fmt"
	"time"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/fleet"
)

func (d Doctor) checkNotices(ctx context.Context, r *report) {
	unsent, err := d.Store.UnsentDeliveries(ctx, time.Now())
	if err != nil {
		return // the check of the database tells
	}
	const remedy = "Mend the receiver, or change it with 'argosy alert update'. 'argosy alert deliveries' lists the notices."
	switch trouble := fleet.TroubleOf(unsent); {
	case trouble.Lost > 0:
		r.add("notices", api.CheckFailed, fmt.Sprintf("Notices lost in the last two days: %d. %s", trouble.Lost, trouble.Latest), remedy)
	case trouble.Retrying > 0:
		r.add("notices", api.CheckWarning, fmt.Sprintf("Receivers that do not take their notices: %d. %s", trouble.Retrying, trouble.Latest), remedy)
	default:
		r.ok("notices", "None was lost in the last two days.")
	}
}
