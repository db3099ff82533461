package amr

import "fmt"

// boxShapes are the lines of 1-D, 2-D and 3-D boxes, with n for a number and no spaces.
var boxShapes = map[string]int{
	"n:((n)(n)(n))n::n":               1,
	"n:((n,n)(n,n)(n,n))nn::n":        2,
	"n:((n,n,n)(n,n,n)(n,n,n))nnn::n": 3,
}

// parseBox reads a line such as "1: ((0,0) (31,15) (0,0))  32 16 :: 3": the level,
// the corners, the centring, the lengths and the rank.
func parseBox(line []byte) (level, dimensions int, box Box, err error) {
	shape, numbers := tokenize(line, make([]byte, 0, 32), make([]int, 0, 14))
	dimensions = boxShapes[string(shape)]
	if dimensions == 0 {
		return 0, 0, box, fmt.Errorf("%.80q is truncated or is not a box such as 1: ((0,0) (31,15) (0,0)) 32 16 :: 0", line)
	}
	for axis := range dimensions {
		field := func(i int) int { return numbers[1+i*dimensions+axis] }
		box.Low[axis], box.High[axis] = field(0), field(1)
		if length := field(3); length < 1 || length != field(1)-field(0)+1 {
			return 0, 0, box, fmt.Errorf("the box runs from %d to %d, but its length is given as %d", field(0), field(1), length)
		}
		if field(2) != 0 {
			return 0, 0, box, fmt.Errorf("the box has the type %d, and only cell-centred ones (0) can be read", field(2))
		}
	}
	return numbers[0], dimensions, box, nil
}

// tokenize appends a line's shape and numbers. A number of ten digits or more counts as two, which fits no shape.
func tokenize(line, shape []byte, numbers []int) ([]byte, []int) {
	isDigit := func(i int) bool { return i < len(line) && '0' <= line[i] && line[i] <= '9' }
	for i := 0; i < len(line); {
		sign := 1
		if line[i] == '-' && isDigit(i+1) {
			sign = -1
			i++
		}
		if !isDigit(i) {
			if c := line[i]; c == 'n' {
				shape = append(shape, '?')
			} else if c != ' ' && c != '\t' {
				shape = append(shape, c)
			}
			i++
			continue
		}
		n := 0
		for end := i + 9; i < end && isDigit(i); i++ {
			n = 10*n + int(line[i]-'0')
		}
		shape = append(shape, 'n')
		numbers = append(numbers, sign*n)
	}
	return shape, numbers
}
