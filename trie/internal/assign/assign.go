// Package assign solves the assignment problem: to give each row of a table of
// costs a column of its own, at the least cost in all.
package assign

import "math"

// MaxColumns is the most columns that a table may have.
const MaxColumns = 64

// Cost returns the least total cost. The table is given row after row, and must
// not have more rows than columns.
//
// It adds one row at a time. The new row may take a column from another row,
// which then takes another column, and so on until one takes a free column. The
// cheapest such chain is a shortest path, which Bellman and Ford's method finds.
func Cost(costs []int, columns int) (total int) {
	const none = -1
	var (
		owner    [MaxColumns]int8 // the row that has each column
		previous [MaxColumns]int8 // the column before each in the cheapest chain to it
		added    [MaxColumns]int  // what that chain adds to the total
	)
	for c := range columns {
		owner[c] = none
	}
	for row := range len(costs) / columns {
		for c := range columns {
			added[c], previous[c] = costs[row*columns+c], none
		}
		for improved := true; improved; {
			improved = false
			for from, moved := range owner[:columns] {
				if moved == none {
					continue
				}
				choices := costs[int(moved)*columns:][:columns]
				for to, cost := range choices {
					if sum := added[from] - choices[from] + cost; sum < added[to] {
						added[to], previous[to], improved = sum, int8(from), true
					}
				}
			}
		}
		end, least := 0, math.MaxInt
		for c := range columns {
			if owner[c] == none && added[c] < least {
				end, least = c, added[c]
			}
		}
		for ; previous[end] != none; end = int(previous[end]) {
			owner[end] = owner[previous[end]]
		}
		owner[end], total = int8(row), total+least
	}
	return total
}
