package outcrop

import "iter"

// Pages yields the items of a list, starting at the page of the first token, or at the beginning if that is empty.
// It fetches a page when the loop reaches it. An error is the last thing that it yields.
func Pages[T any](first string, fetch func(token string) (items []T, next string, err error)) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for token := first; ; {
			items, next, err := fetch(token)
			if err != nil {
				var none T
				yield(none, err)
				return
			}
			for _, item := range items {
				if !yield(item, nil) {
					return
				}
			}
			if token = next; token == "" {
				return
			}
		}
	}
}
