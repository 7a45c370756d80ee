package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
)

type object = map[string]any

// fakeAWS is STS, KMS and EKS with what moto lacks: slow states, upgrades, failures and throttling.
// Its VPC already has two subnets; the tests on moto cover the network.
type fakeAWS struct {
	sync.Mutex
	resources        map[string]object // by path: /clusters/NAME and /clusters/NAME/node-groups/GROUP
	pending          map[string]func() // finishes a resource's change, after it has been seen once
	calls            []string          // those that change something
	keys             map[string]bool
	throttle, denied int // how many of the next EKS calls to refuse
	failUpdates      bool
	endpoint, ca     string
}

func startAWS(w *world) *fakeAWS {
	f := &fakeAWS{resources: map[string]object{}, pending: map[string]func(){}, keys: map[string]bool{}, endpoint: "https://127.0.0.1:1"}
	server := httptest.NewServer(f)
	w.Cleanup(server.Close)
	w.env = append(w.env, "AWS_ENDPOINT_URL="+server.URL, "LAB_KEY=AKIALABEXAMPLE", "LAB_SECRET=lab-secret-key", "AWS_ACCESS_KEY_ID=AKIAAMBIENT", "AWS_SECRET_ACCESS_KEY=ambient", "AWS_SESSION_TOKEN=ambient")
	return f
}

func (f *fakeAWS) with(change func()) {
	f.Lock()
	defer f.Unlock()
	change()
}

func (f *fakeAWS) wantCalls(w *world, want ...string) {
	w.Helper()
	f.Lock()
	defer f.Unlock()
	if !slices.Equal(f.calls, want) {
		w.Fatalf("calls to EKS:\n got %q\nwant %q", f.calls, want)
	}
	f.calls = nil
}

func (f *fakeAWS) json(path string) string {
	f.Lock()
	defer f.Unlock()
	data, _ := json.Marshal(f.resources[path])
	return string(data)
}

func (f *fakeAWS) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	f.Lock()
	defer f.Unlock()
	_, credential, _ := strings.Cut(r.Header.Get("Authorization"), "Credential=")
	f.keys[strings.Split(credential, "/")[0]] = true
	switch action := r.PostFormValue("Action"); {
	case action == "GetCallerIdentity":
		fmt.Fprint(w, "<GetCallerIdentityResponse><GetCallerIdentityResult><Arn>arn:aws:iam::123456789012:user/t</Arn><Account>123456789012</Account></GetCallerIdentityResult></GetCallerIdentityResponse>")
	case action == "DescribeSubnets":
		// One on each page, and with no tags even when asked for tagged ones: neither may be deleted.
		next, id := "<nextToken>2</nextToken>", "a"
		if r.PostFormValue("NextToken") != "" {
			next, id = "", "b"
		}
		fmt.Fprintf(w, "<R><subnetSet><item><subnetId>subnet-%s</subnetId></item></subnetSet>%s</R>", id, next)
	case strings.HasPrefix(action, "Describe"):
		fmt.Fprint(w, "<R/>")
	case action != "":
		f.calls = append(f.calls, action)
	case r.Header.Get("X-Amz-Target") != "":
		fmt.Fprint(w, `{"KeyMetadata": {"KeyId": "k", "Arn": "arn:aws:kms:eu-west-1:123456789012:key/k"}}`)
	default:
		reply, status, code := f.eks(r)
		w.Header().Set("X-Amzn-Errortype", code)
		w.WriteHeader(status)
		_ = json.NewEncoder(w).Encode(reply)
	}
}

func (f *fakeAWS) children(path string) []string {
	names := []string{}
	for _, known := range slices.Sorted(maps.Keys(f.resources)) {
		if name, ok := strings.CutPrefix(known, path+"/"); ok && !strings.Contains(name, "/") {
			names = append(names, name)
		}
	}
	return names
}

func (f *fakeAWS) eks(r *http.Request) (reply object, status int, code string) {
	path, body := r.URL.Path, object{}
	_ = json.NewDecoder(r.Body).Decode(&body)
	owner, verb := path[:strings.LastIndex(path, "/")], path[strings.LastIndex(path, "/")+1:]
	resource := f.resources[path]
	later := func(path, status string, finish func(object)) {
		f.calls = append(f.calls, strings.TrimSpace(fmt.Sprint(strings.ToLower(status), " ", path[strings.LastIndex(path, "/")+1:], " ", strings.TrimPrefix(fmt.Sprint(body["version"]), "<nil>"))))
		changed := f.resources[path]
		changed["status"], f.pending[path] = status, func() { changed["status"] = "ACTIVE"; finish(changed) }
	}
	switch {
	case f.throttle > 0:
		f.throttle--
		return object{}, 429, "ThrottlingException"
	case f.denied > 0:
		f.denied--
		return object{}, 403, "AccessDeniedException"
	case strings.Contains(path, "/updates/"):
		return object{"update": object{"id": "u", "status": map[bool]string{true: "Failed", false: "InProgress"}[f.failUpdates], "errors": []object{{"errorMessage": "pods would not leave"}}}}, 200, ""
	case r.Method == http.MethodGet && (verb == "clusters" || verb == "node-groups"):
		return object{"clusters": f.children(path), "nodegroups": f.children(path)}, 200, ""
	case r.Method == http.MethodPost && owner != "" && f.resources[owner]["status"] != "ACTIVE", r.Method == http.MethodDelete && len(f.children(path+"/node-groups")) > 0:
		return object{}, 409, "ResourceInUseException"
	case r.Method == http.MethodPost && strings.HasPrefix(verb, "update"):
		later(owner, "UPDATING", func(changed object) {
			for _, key := range []string{"version", "scalingConfig"} {
				if body[key] != nil && !f.failUpdates {
					changed[key] = body[key]
				}
			}
		})
		return object{"update": object{"id": "u", "status": "InProgress"}}, 200, ""
	case r.Method == http.MethodPost:
		name, _ := body["name"].(string)
		resource = maps.Clone(body)
		if resource["endpoint"], resource["certificateAuthority"] = f.endpoint, (object{"data": f.ca}); name == "" {
			name, resource["version"] = body["nodegroupName"].(string), f.resources[owner]["version"]
		}
		f.resources[path+"/"+name] = resource
		later(path+"/"+name, "CREATING", func(object) {})
	case resource == nil:
		return object{}, 404, "ResourceNotFoundException"
	case r.Method == http.MethodDelete:
		later(path, "DELETING", func(object) { delete(f.resources, path) })
	case f.pending[path] != nil:
		resource = maps.Clone(resource)
		f.pending[path]()
		delete(f.pending, path)
	}
	return object{"cluster": resource, "nodegroup": resource}, 200, ""
}
