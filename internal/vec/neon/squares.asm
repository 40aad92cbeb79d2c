// Each pass takes eight pairs, as two vectors. The sums of 32 pairs are in q14 and q15,
// and their total in d1. One long sum would round too far.

// func squaresSumSIMD(i, i0, q, q0 []float32, slope float32) float32
TEXT ·squaresSumSIMD(SB), NOSPLIT, $0-56
	MOVW i_base+0(FP), R0
	MOVW i_len+4(FP), R4
	MOVW i0_base+12(FP), R1
	MOVW q_base+24(FP), R2
	MOVW q0_base+36(FP), R3
	MOVW slope+48(FP), R5
	vmov.32 d0[0], r5
	vmov.i32 d1, #0
	vmov.f32 q5, #1.0
	MOVW $·squaresConstants(SB), R5
	vld1.32 {d2[], d3[]}, [r5]!
	vld1.32 {d4[], d5[]}, [r5]!
	vld1.32 {d6[], d7[]}, [r5]!
	vld1.32 {d8[], d9[]}, [r5]

step:
	{{template "zero" list "q14 q15"}}

pairs:
	vld1.32 {q8, q9}, [r0]!
	vld1.32 {q6, q7}, [r1]!
	vld1.32 {q10, q11}, [r2]!
	vld1.32 {q12, q13}, [r3]!
	vsub.f32 q8, q8, q6
	vsub.f32 q9, q9, q7
	vsub.f32 q10, q10, q12
	vsub.f32 q11, q11, q13
	vmul.f32 q8, q8, q8
	vmul.f32 q9, q9, q9
	vmla.f32 q8, q10, q10
	vmla.f32 q9, q11, q11
	vmul.f32 q8, q8, d0[0]
	vmul.f32 q9, q9, d0[0]

	// z = 1 - min(t, 1). As integers, floats that are not negative keep their order and NaN comes last.
	vmin.u32 q8, q8, q5
	vmin.u32 q9, q9, q5
	vsub.f32 q8, q5, q8
	vsub.f32 q9, q5, q9
{{- range list "q1 q2 q3 q4"}}
	vmul.f32 q8, q8, q8
	vmul.f32 q9, q9, q9
	vadd.f32 q8, q8, {{.}}
	vadd.f32 q9, q9, {{.}}
{{- end}}
	vmla.f32 q14, q8, q8
	vmla.f32 q15, q9, q9

	SUB $8, R4
	TST $31, R4
	BNE pairs

	vadd.f32 q14, q14, q15
	vadd.f32 d28, d28, d29
	vadd.f32 d1, d1, d28
	CMP $0, R4
	BNE step

	vpadd.f32 d0, d1, d1
	vmov.32 r0, d0[0]
	MOVW R0, ret+52(FP)
	RET
