package keyenc

// skipColumns returns what follows the columns at the start of src, as
// decodeColumns would, but builds no value.
func skipColumns(src string, columns []column) (rest string, ok bool) {
	for i := range columns {
		c := &columns[i]
		switch d := c.direction; c.kind {
		case kindString, kindBytes, kindIP:
			_, src, ok = cutEscaped(src, d)
		case kindWholeString, kindWholeBytes, kindWholeIP:
			src, ok = "", true
		case kindCollated:
			_, src, _ = cutEscaped(src, d) // the sort key
			_, src, ok = cutEscaped(src, d)
		case kindArray, kindBool, kindUint, kindInt, kindFloat:
			src, ok = src[min(c.size, len(src)):], c.size <= len(src)
		case kindTime:
			_, src, ok = cutTime(src, d)
		case kindAddr:
			_, src, ok = cutAddr(src, d)
		case kindPointer:
			var present bool
			if present, src, ok = cutBool(src, d); present {
				src, ok = skipColumns(src, c.target)
			}
		case kindTuple:
			ok = true
			for n := 0; ok && n < c.length; n++ {
				src, ok = skipColumns(src, c.target)
			}
		case kindList:
			_, src, ok = skipList(src, c)
		}
		if !ok {
			return "", false
		}
	}
	return src, true
}

// skipList counts the elements of the slice at the start of src.
func skipList(src string, c *column) (n int, rest string, ok bool) {
	for ; ; n++ {
		var more bool
		if more, src, ok = cutBool(src, c.direction); !more {
			return n, src, ok
		}
		if src, ok = skipColumns(src, c.target); !ok {
			return 0, "", false
		}
	}
}
