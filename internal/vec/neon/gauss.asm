// Each pass takes eight pairs, as two vectors. The sums of 32 pairs are in q14 and q15,
// and their total in d1. One long sum would round too far.

// func gaussSumSIMD(x [][]float32, at, lag int, weights []float32, scale float32) float32
TEXT ·gaussSumSIMD(SB), NOSPLIT, $0-40
	MOVW x_base+0(FP), R0
	MOVW x_len+4(FP), R1
	MOVW at+12(FP), R2 // the later point
	MOVW lag+16(FP), R3
	SUB  R3, R2, R3    // the earlier point
	MOVW weights_base+20(FP), R4
	MOVW weights_len+24(FP), R5
	{{template "gaussConstants"}}
	MOVW scale+32(FP), R6
	vmov.32 d0[1], r6
	vmov.i32 d1, #0

step:
	{{template "zero" list "q14 q15"}}

pairs:
	{{template "zero" list "q8 q9"}}
	MOVW R0, R6
	MOVW R1, R7

coordinates:
	// t += ((a - b) scale)²
	MOVW.P 12(R6), R8
	ADD R2<<2, R8, R9
	ADD R3<<2, R8, R8
	vld1.32 {q10, q11}, [r9]
	vld1.32 {q12, q13}, [r8]
	vsub.f32 q10, q10, q12
	vsub.f32 q11, q11, q13
	vmul.f32 q10, q10, d0[1]
	vmul.f32 q11, q11, d0[1]
	vmla.f32 q8, q10, q10
	vmla.f32 q9, q11, q11
	SUB.S $1, R7
	BGT coordinates

	{{template "exp2" groups "q8 q10 q12" "q9 q11 q13"}}
	vld1.32 {q8, q9}, [r4]!
	vmla.f32 q14, q12, q8
	vmla.f32 q15, q13, q9

	ADD $8, R2
	ADD $8, R3
	SUB $8, R5
	TST $31, R5
	BNE pairs

	vadd.f32 q14, q14, q15
	vadd.f32 d28, d28, d29
	vadd.f32 d1, d1, d28
	CMP $0, R5
	BNE step

	vpadd.f32 d0, d1, d1
	vmov.32 r0, d0[0]
	MOVW R0, ret+36(FP)
	RET
