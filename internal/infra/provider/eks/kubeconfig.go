package eks

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"os"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"argosy.example/argosy/internal/infra/provider"
	"argosy.example/argosy/internal/infra/spec"
)

const execAPIVersion = "client.authentication.k8s.io/v1beta1"

type object = map[string]any

// Kubeconfig has Argosy itself as its credential plugin, so it needs no aws program, holds no key,
// and outlasts the 15 minutes of one token.
func (p *cluster) Kubeconfig(ctx context.Context) ([]byte, error) {
	live, err := p.mustDescribe(ctx)
	if err != nil {
		return nil, err
	}
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	args := []string{tokenCommand.Name, p.name, "--region", p.config.Region}
	if p.fields.Profile != "" {
		args = append(args, "--profile", p.fields.Profile)
	} else if p.keys.HasKeys() {
		args = append(args, "--account", p.fields.Account)
		if p.Origin != "" {
			args = append(args, "--path", p.Origin)
		}
	}
	server := object{"server": aws.ToString(live.Endpoint)}
	if live.CertificateAuthority != nil {
		server["certificate-authority-data"] = aws.ToString(live.CertificateAuthority.Data)
	}
	return json.Marshal(object{
		"apiVersion": "v1", "kind": "Config", "current-context": p.name,
		"clusters": []object{{"name": p.name, "cluster": server}},
		"contexts": []object{{"name": p.name, "context": object{"cluster": p.name, "user": p.name}}},
		"users": []object{{"name": p.name, "user": object{
			"exec": object{"apiVersion": execAPIVersion, "command": program, "args": args, "interactiveMode": "Never"},
		}}},
	})
}

var tokenCommand = &provider.TokenCommand{
	Name:  "eks-token",
	Short: "Print a short-lived EKS token, for kubectl",
	Flags: []provider.Flag{
		{Name: "region", Usage: "the cluster's region", Required: true},
		{Name: "profile", Usage: "an AWS profile"},
		{Name: "account", Usage: "an account in provider-configs/aws.yaml"},
	},
	Run: execCredential,
}

// execCredential gives kubectl a token for a cluster: a signed, unsent request for the caller's
// identity, which the cluster sends on to STS.
func execCredential(ctx context.Context, asked provider.TokenRequest) (any, error) {
	name, accounts := asked.Cluster, new(accountsFile)
	login := Login{Account: asked.Flags["account"], Profile: asked.Flags["profile"], Region: asked.Flags["region"]}
	if login.Account != "" {
		repo, err := asked.Repository()
		if err != nil {
			return nil, err
		}
		accounts = spec.ConfigOf[accountsFile](repo)
	}
	s, err := newSession(ctx, login, accounts, asked.Env)
	if err != nil {
		return nil, err
	}
	request, err := sts.NewPresignClient(sts.NewFromConfig(s.config)).PresignGetCallerIdentity(ctx, nil, sts.WithPresignClientFromClientOptions(
		sts.WithAPIOptions(smithyhttp.SetHeaderValue("x-k8s-aws-id", name), smithyhttp.SetHeaderValue("X-Amz-Expires", "60")),
	))
	if err != nil {
		return nil, fmt.Errorf("cannot sign a token for %s: %w", name, err)
	}
	return object{"apiVersion": execAPIVersion, "kind": "ExecCredential", "status": object{
		"token": "k8s-aws-v1." + base64.RawURLEncoding.EncodeToString([]byte(request.URL)),
		// EKS accepts a token for 15 minutes, whatever X-Amz-Expires says.
		"expirationTimestamp": time.Now().Add(14 * time.Minute).UTC().Format(time.RFC3339),
	}}, nil
}
