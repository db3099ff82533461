package formula

import "math"

// An operation is what a node does with its operands. A truth is 1 or 0.
type operation int

const (
	constant operation = iota
	variable
	add
	subtract
	multiply
	divide
	remainder
	power
	square
	cube
	negate
	minimum
	maximum
	squareRoot
	logE
	log2
	log10
	exponential
	less
	lessOrEqual
	equal
	and
	or
	not
	choose
)

// A node is a checked part of a formula.
type node struct {
	operation operation
	operands  []*node
	number    float64  // of a constant
	variable  Variable // of a variable
	// reads has the variables of the node and of all below it.
	reads variableSet
}

func constantNode(number float64) *node { return &node{operation: constant, number: number} }

func variableNode(v Variable) *node { return &node{operation: variable, variable: v, reads: 1 << v} }

// newNode makes an operation, or something cheaper that has the same value.
func newNode(op operation, operands ...*node) *node {
	n := &node{operation: op, operands: operands}
	for _, operand := range operands {
		n.reads |= operand.reads
	}
	switch {
	case n.reads == 0:
		return constantNode(n.value(nil))
	case op == choose && operands[0].operation == constant:
		return operands[2-int(operands[0].number)]
	case op == multiply && operands[1].operation == constant && operands[1].number == 1:
		return operands[0]
	case op == power && operands[1].operation == constant:
		return simplerPower(n)
	}
	return n
}

// simplerPower replaces the commonest powers, since math.Pow costs as much as twenty multiplications.
func simplerPower(n *node) *node {
	base := n.operands[0]
	switch n.operands[1].number {
	case 0:
		return constantNode(1)
	case 1:
		return base
	case 2:
		return newNode(square, base)
	case 3:
		return newNode(cube, base)
	}
	return n
}

// value computes the node for one job.
func (n *node) value(job *Values) float64 {
	switch n.operation {
	case constant:
		return n.number
	case variable:
		return job[n.variable]
	case choose:
		if n.operands[0].value(job) != 0 {
			return n.operands[1].value(job)
		}
		return n.operands[2].value(job)
	}
	a := n.operands[0].value(job)
	if len(n.operands) == 1 {
		return n.operation.apply(a, 0)
	}
	return n.operation.apply(a, n.operands[1].value(job))
}

// apply computes an operation of two operands, or of a alone.
func (op operation) apply(a, b float64) float64 {
	switch op {
	case add:
		return a + b
	case subtract:
		return a - b
	case multiply:
		return a * b
	case divide:
		return a / b
	case remainder:
		return math.Mod(a, b)
	case power:
		return raise(a, b)
	case square:
		return a * a
	case cube:
		return a * a * a
	case negate:
		return -a
	case minimum:
		return min(a, b)
	case maximum:
		return max(a, b)
	case squareRoot:
		return math.Sqrt(a)
	case logE:
		return math.Log(a)
	case log2:
		return math.Log2(a)
	case log10:
		return math.Log10(a)
	case exponential:
		return math.Exp(a)
	}
	if op.holds(a, b) {
		return 1
	}
	return 0
}

// raise is math.Pow, at half the cost for the fractional exponents that a search tries. It may differ in the last few bits.
func raise(base, exponent float64) float64 {
	isPlain := base > 0 && base <= math.MaxFloat64 && math.Abs(exponent) < 64
	if isPlain && 2*exponent != math.Trunc(2*exponent) {
		return math.Exp(exponent * math.Log(base))
	}
	return math.Pow(base, exponent)
}

// holds computes an operation that gives a truth.
func (op operation) holds(a, b float64) bool {
	switch op {
	case less:
		return a < b
	case lessOrEqual:
		return a <= b
	case equal:
		return a == b
	case and:
		return a != 0 && b != 0
	case or:
		return a != 0 || b != 0
	default:
		return a == 0
	}
}
