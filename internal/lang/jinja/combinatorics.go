package jinja

import "slices"

func init() {
	filters.add(table{
		"zip":         zipFilter,
		"zip_longest": zipLongestFilter,
		"product":     productFilter,
		"permutations": func(c *Call) any {
			items := definedItems(c.Value)
			if size := c.Arg(0, "r", nil); size != nil {
				return arrangements(items, mustInt(size), true)
			}
			return arrangements(items, len(items), true)
		},
		"combinations": func(c *Call) any {
			return arrangements(definedItems(c.Value), mustInt(c.required(0, "r")), false)
		},
	})
}

// operandItems returns the items of the value and of each argument, and the least and greatest of their lengths.
func operandItems(c *Call) (columns [][]any, shortest, longest int) {
	var lengths []int
	for _, operand := range slices.Concat([]any{c.Value}, c.Rest(0)) {
		items := Items(operand)
		columns = append(columns, items)
		lengths = append(lengths, len(items))
	}
	return columns, slices.Min(lengths), slices.Max(lengths)
}

func zipRows(columns [][]any, count int, filler any) *List {
	checkSize(float64(count) * float64(len(columns)))
	rows := make([]any, count)
	for i := range rows {
		row := slices.Repeat(Tuple{filler}, len(columns))
		for j, column := range columns {
			if i < len(column) {
				row[j] = mustBeDefined(column[i])
			}
		}
		rows[i] = row
	}
	return NewList(rows...)
}

func zipFilter(c *Call) any {
	columns, shortest, longest := operandItems(c)
	rows := zipRows(columns, shortest, nil)
	// Python reads one more item from each operand before the shortest.
	for i := 0; len(columns[i]) > shortest; i++ {
		mustBeDefined(columns[i][shortest])
	}
	if Truth(c.Arg(-1, "strict", false)) && shortest != longest {
		fail("the lists differ in length")
	}
	return rows
}

func zipLongestFilter(c *Call) any {
	columns, _, longest := operandItems(c)
	return zipRows(columns, longest, c.Arg(-1, "fillvalue", nil))
}

func productFilter(c *Call) any {
	columns, _, _ := operandItems(c)
	repeat := mustInt(c.Arg(-1, "repeat", 1))
	if repeat < 0 {
		fail("repeat must not be negative")
	}
	checkSize(float64(repeat) * float64(len(columns)))
	columns = slices.Repeat(columns, repeat)
	count := 1.0
	for _, column := range columns {
		mustAllBeDefined(column)
		count = min(count*float64(len(column)), 2*maxItems)
	}
	checkSize(count * float64(len(columns)))
	rows := make([]any, int(count))
	for i := range rows {
		row := make(Tuple, len(columns))
		rest := i
		for j, column := range slices.Backward(columns) {
			row[j] = column[rest%len(column)]
			rest = rest / len(column)
		}
		rows[i] = row
	}
	return NewList(rows...)
}

// arrangements lists the ways to pick size of the items: in every order, or only in the order that they have.
func arrangements(items []any, size int, everyOrder bool) *List {
	if size < 0 {
		fail("r must not be negative")
	}
	rows := NewList()
	if size > len(items) {
		return rows
	}
	count := 1.0
	for i := range size {
		count *= float64(len(items) - i)
		if !everyOrder {
			count /= float64(size - i)
		}
	}
	checkSize(count * float64(size))
	taken := make([]bool, len(items))
	var extend func(row Tuple, from int)
	extend = func(row Tuple, from int) {
		if len(row) == size {
			rows.Items = append(rows.Items, slices.Clone(row))
			return
		}
		end := len(items) - (size - len(row)) + 1
		if everyOrder {
			from = 0
			end = len(items)
		}
		for i := from; i < end; i++ {
			if !taken[i] {
				taken[i] = true
				extend(append(row, items[i]), i+1)
				taken[i] = false
			}
		}
	}
	extend(make(Tuple, 0, size), 0)
	return rows
}
