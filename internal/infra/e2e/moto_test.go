package e2e

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"
)

// TestEKSOnMoto checks the requests, EC2's above all, against an AWS that this project did not write.
func TestEKSOnMoto(t *testing.T) {
	if _, err := exec.LookPath("moto_server"); err != nil {
		t.Skip("moto_server is not on PATH")
	}
	w := newWorld(t, files{"provider-configs/aws.yaml": accounts})
	call := startMoto(w)
	id := func(prefix, reply string) string {
		return regexp.MustCompile(prefix + `-[0-9a-f]{8,}`).FindString(reply)
	}
	vpc := id("vpc", call("ec2", "POST", "/", "Action=CreateVpc&CidrBlock=10.9.0.0/16"))
	theirs := id("subnet", call("ec2", "POST", "/", "Action=CreateSubnet&CidrBlock=10.9.0.0/23&VpcId="+vpc))
	workers := id("sg", call("ec2", "POST", "/", "Action=CreateSecurityGroup&GroupName=w&GroupDescription=w&VpcId="+vpc))
	define := func(group string, extra ...string) {
		w.push(files{"clusters/prod.yaml": strings.Replace(eksCluster("prod", "1.30", group, append(extra, "awsWorkerSgId: "+workers)...), "vpc-1", vpc, 1)})
	}
	tagged := func(noun string) string {
		return call("ec2", "POST", "/", "Action=Describe"+noun+"&Filter.1.Name=tag:EKSCluster&Filter.1.Value.1=prod")
	}

	define("{name: main, count: 2, diskSize: 40, labels: {old: x}}")
	w.argosy(0, "reconcile")
	wantIn(t, tagged("Subnets"), "10.9.2.0/24", "10.9.3.0/24", "hyve-eks-prod-subnet-2", "<mapPublicIpOnLaunch>true")
	wantIn(t, tagged("RouteTables"), "0.0.0.0/0", id("igw", tagged("InternetGateways")))
	template := id(">lt", tagged("LaunchTemplates"))[1:]
	wantIn(t, call("eks", "GET", "/clusters/prod/node-groups/main", ""), template)
	wantIn(t, call("ec2", "POST", "/", "Action=DescribeLaunchTemplateVersions&LaunchTemplateVersion.1=1&LaunchTemplateId="+template), workers, "<volumeSize>40")
	w.argosy(0, "kubeconfig", "prod").says("current-context: prod")

	define("{name: main, count: 5, diskSize: 40, labels: {new: y}, taints: [{key: k, value: v, effect: NoExecute}]}")
	w.argosy(0, "reconcile", "-o", "json").results("prod update success")
	wantIn(t, call("eks", "GET", "/clusters/prod/node-groups/main", ""), `"desiredSize": 5`, `"labels": {"new": "y"}`, "NO_EXECUTE")
	w.argosy(0, "reconcile", "-o", "json").results("prod none success")

	define("{name: main, count: 5, diskSize: 80}")
	w.argosy(1, "reconcile").says("another awsWorkerSgId or diskSize")

	define("{name: main}", "delete: true")
	w.argosy(0, "reconcile")
	left := call("eks", "GET", "/clusters", "") + tagged("Subnets") + tagged("RouteTables") + tagged("InternetGateways") + tagged("LaunchTemplates")
	if strings.Contains(left, "prod") {
		t.Fatalf("left behind: %s", left)
	}
	wantIn(t, call("ec2", "POST", "/", "Action=DescribeSubnets")+call("ec2", "POST", "/", "Action=DescribeSecurityGroups"), theirs, workers)
}

func startMoto(w *world) (call func(service, method, path, body string) string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		w.Fatal(err)
	}
	address := listener.Addr().(*net.TCPAddr)
	_ = listener.Close()
	moto := exec.CommandContext(w.Context(), "moto_server", "-H", "127.0.0.1", "-p", fmt.Sprint(address.Port))
	moto.Env = append(moto.Environ(), "MOTO_EC2_LOAD_DEFAULT_AMIS=false", "AWS_EC2_METADATA_DISABLED=true")
	if err := moto.Start(); err != nil {
		w.Fatal(err)
	}
	w.Cleanup(func() { _ = moto.Wait() })
	w.env = append(w.env, "AWS_ENDPOINT_URL=http://"+address.String(), "LAB_KEY=AKIALABEXAMPLE", "LAB_SECRET=lab-secret-key")
	return func(service, method, path, body string) string {
		for deadline := time.Now().Add(3 * time.Minute); ; time.Sleep(200 * time.Millisecond) {
			request, _ := http.NewRequestWithContext(w.Context(), method, "http://"+address.String()+path, strings.NewReader(body))
			if body != "" {
				request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
			}
			request.Header.Set("Authorization", "AWS4-HMAC-SHA256 Credential=AKIALABEXAMPLE/20260101/eu-west-1/"+service+"/aws4_request, SignedHeaders=host, Signature=0")
			if response, err := http.DefaultClient.Do(request); err == nil {
				reply, _ := io.ReadAll(response.Body)
				if _ = response.Body.Close(); response.StatusCode != http.StatusOK {
					w.Fatalf("moto answered %s %s with %s", path, body, reply)
				}
				return string(reply)
			} else if time.Now().After(deadline) {
				w.Fatal(err)
			}
		}
	}
}
