package eks

import (
	"context"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"
)

func (p *cluster) Delete(ctx context.Context) error {
	names, err := p.groupNames(ctx)
	if err != nil && !absent(err) {
		return err
	}
	if err := p.removeGroups(ctx, names...); err != nil {
		return err
	}
	return p.whenFree(ctx, "EKS to accept the deletion", func(ctx context.Context) error {
		live, err := p.describe(ctx)
		if live != nil && live.Status != types.ClusterStatusDeleting {
			_, err = p.eks.DeleteCluster(ctx, &eks.DeleteClusterInput{Name: &p.name})
		}
		return err
	})
}

// whenFree repeats a request for as long as EKS says that another operation is under way.
func (p *cluster) whenFree(ctx context.Context, what string, request func(context.Context) error) error {
	var refused error
	err := p.Await(ctx, what, clusterTimeout, func(ctx context.Context) (bool, error) {
		err := request(ctx)
		refused = nil
		if inUse(err) {
			refused, err = err, nil
		}
		return refused == nil, err
	})
	if refused != nil {
		return fmt.Errorf("%w (%w)", err, refused)
	}
	return err
}

func (p *cluster) AwaitGone(ctx context.Context) error {
	err := p.Await(ctx, "the cluster to go", clusterTimeout, func(ctx context.Context) (bool, error) {
		live, err := p.describe(ctx)
		return live == nil && err == nil, err
	})
	if err != nil {
		return err
	}
	return p.removeNetwork(ctx)
}
