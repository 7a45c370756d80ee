package loop

// Signal wakes whoever waits on c, without blocking. With a buffer of one, signals that pile up count as one.
func Signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
