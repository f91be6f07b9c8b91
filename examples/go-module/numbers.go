package fields

// Middle does not overflow, as (low+high)/2 would.
//
//	reqproof:lemma Middle_lies_between func(low, high int32) bool {
//	  middle := Middle(low, high)
//	  return low <= middle && middle <= high
//	}
//
// reqproof:requires 0 <= low && low <= high
func Middle(low, high int32) int32 {
	return low + (high-low)/2
}
