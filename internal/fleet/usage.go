package fleet

import "time"

// Usage is CPU and memory in use, against requests and limits. A value that is not known is absent.
type Usage struct {
	CPU           *float64 `json:"cpuMillicores,omitzero"`
	CPURequest    float64  `json:"cpuRequestMillicores,omitzero"`
	CPULimit      float64  `json:"cpuLimitMillicores,omitzero"`
	Memory        *int64   `json:"memoryBytes,omitzero" doc:"The working set."`
	MemoryRequest int64    `json:"memoryRequestBytes,omitzero"`
	MemoryLimit   int64    `json:"memoryLimitBytes,omitzero"`
}

// ContainerUsage is one container's.
type ContainerUsage struct {
	Name string `json:"name"`
	Usage
}

// PodUsage sums a pod's containers. It has a limit only if each of them has one.
type PodUsage struct {
	Name      string `json:"name"`
	Namespace string `json:"namespace"`
	Usage
	MeasuredAt time.Time        `json:"measuredAt,omitzero"`
	Containers []ContainerUsage `json:"containers"`
}

// Sum derives the pod's figures from its containers'.
func (p *PodUsage) Sum() {
	var sum Usage
	cpuBounded, memoryBounded := true, true
	for _, c := range p.Containers {
		sum.CPU, sum.Memory = addKnown(sum.CPU, c.CPU), addKnown(sum.Memory, c.Memory)
		sum.CPURequest, sum.MemoryRequest = sum.CPURequest+c.CPURequest, sum.MemoryRequest+c.MemoryRequest
		sum.CPULimit, sum.MemoryLimit = sum.CPULimit+c.CPULimit, sum.MemoryLimit+c.MemoryLimit
		cpuBounded, memoryBounded = cpuBounded && c.CPULimit > 0, memoryBounded && c.MemoryLimit > 0
	}
	if !cpuBounded {
		sum.CPULimit = 0
	}
	if !memoryBounded {
		sum.MemoryLimit = 0
	}
	p.Usage = sum
}

func addKnown[T int64 | float64](sum, value *T) *T {
	switch {
	case value == nil:
		return sum
	case sum == nil:
		return new(*value)
	}
	return new(*sum + *value)
}

// UsageSeries is a pod's usage over time. The three lists are of one length.
type UsageSeries struct {
	Pod       string    `json:"pod"`
	Namespace string    `json:"namespace"`
	Times     []int64   `json:"times" doc:"Unix seconds, oldest first."`
	CPU       []float32 `json:"cpuMillicores"`
	Memory    []int64   `json:"memoryBytes"`
}
