package estimate

import "math"

// Best takes hundreds of exponentials and logarithms for each job. These agree with package math's to about
// 15 digits, and take no branch. They also give the same bits on every model of CPU, which math.Exp does not.

const tableBits = 8

// Entry i of each table is for the i-th of so many equal parts of a range.
var (
	// powers has 2^x at the starts of the parts of [0, 1).
	powers [1 << tableBits]float64
	// middles has 1/x and log(x) at the middles of the parts of [1, 2).
	middles [1 << tableBits]struct{ inverse, log float64 }
)

func init() {
	for i := range powers {
		powers[i] = math.Exp2(float64(i) / (1 << tableBits))
		middle := 1 + (float64(i)+0.5)/(1<<tableBits)
		middles[i].inverse = 1 / middle
		middles[i].log = math.Log(middle)
	}
}

// exp is for x from -700 to 700.
func exp(x float64) float64 {
	// Adding this rounds a number to a whole one, which is then in the low bits.
	const rounder = 0x1.8p52
	shifted := x*(1<<tableBits/math.Ln2) + rounder
	parts := int32(math.Float64bits(shifted))
	r := x - (shifted-rounder)*(math.Ln2/(1<<tableBits))
	power := math.Float64frombits(math.Float64bits(powers[uint8(parts)]) + uint64(parts>>tableBits)<<52)
	return power + power*r*(1+r*(1.0/2+r*(1.0/6+r*(1.0/24))))
}

// log is for finite x from 1e-300 on. Near 1 its error is small only in absolute terms.
func log(x float64) float64 {
	bits := math.Float64bits(x)
	middle := &middles[uint8(bits>>(52-tableBits))]
	r := math.Float64frombits(bits&(1<<52-1)|1023<<52)*middle.inverse - 1
	square := r * r
	return float64(int(bits>>52)-1023)*math.Ln2 + middle.log + r + square*(r*(1.0/3)-1.0/2+square*(r*(1.0/5)-1.0/4))
}
