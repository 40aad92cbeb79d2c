{{- /*
A run of four samples takes two registers: their I, and their Q.

	d0 Limit, PerPower   d1 PhaseGain, FrequencyGain   d2 Spacing, PerSpacing   d3 TopI, TopQ
	q2, q3 the carrier   q4 the frequency   q13, q14 and q15 scratch

cosine sets operand 0 to the real part of smallTurn of operand 1.
*/ -}}
{{define "cosine" -}}
	vmul.f32 q15, {{index . 1}}, {{index . 1}}
	vmov.f32 q14, #0.5
	vmov.f32 {{index . 0}}, #1.0
	vmls.f32 {{index . 0}}, q14, q15
{{- end -}}

{{- /* turn advances the carriers in its operands by one symbol, and moves them up a lane into q5 and q6. */ -}}
{{define "turn" -}}
	{{template "times" list (printf "q8 q9  %s %s  q7 q4" (index . 0) (index . 1))}}
	vext.32 q5, q2, q8, #3
	vext.32 q6, q3, q9, #3
{{- end -}}

{{- /* nearest sets operand 0 to the index of the level nearest to operand 1, as an integer. Operand 2 is the top. */ -}}
{{define "nearest" -}}
	vdup.32 q13, {{index . 2}}
	vmov.f32 {{index . 0}}, #0.5
	vadd.f32 {{index . 0}}, {{index . 0}}, q13
	vadd.f32 q13, q13, q13
	vmla.f32 {{index . 0}}, {{index . 1}}, d2[1]
	vmin.f32 {{index . 0}}, {{index . 0}}, q13
	vcvt.u32.f32 {{index . 0}}, {{index . 0}} // NaN and all below zero give 0
{{- end -}}

{{- /* level replaces the index in operand 0 by its level. Operand 1 is the top. */ -}}
{{define "level" -}}
	vdup.32 q13, {{index . 1}}
	vcvt.f32.u32 {{index . 0}}, {{index . 0}}
	vsub.f32 {{index . 0}}, {{index . 0}}, q13
	vmul.f32 {{index . 0}}, {{index . 0}}, d2[0]
{{- end -}}

// func sliceSIMD(symbols, e, y []complex64, cells []uint8, loop *PhaseLoop, lattice *Lattice)
TEXT ·sliceSIMD(SB), NOSPLIT, $0-56
	MOVW symbols_base+0(FP), R0
	MOVW e_base+12(FP), R1
	MOVW y_base+24(FP), R2
	MOVW y_len+28(FP), R3
	MOVW cells_base+36(FP), R4
	MOVW cells_len+40(FP), R5
	MOVW loop+48(FP), R6
	MOVW lattice+52(FP), R7
	ADD $8, R7, R8
	vld1.32 {d2, d3}, [r8]
	MOVW R6, R8
	vld1.32 {d4[], d5[]}, [r8]!
	vld1.32 {d6[], d7[]}, [r8]!
	vld1.32 {d8[], d9[]}, [r8]!
	vld1.32 {d0, d1}, [r8]! // R8 is left at MaxFrequency

run:
	// (q5, q6) is the carrier at each symbol.
	{{template "cosine" list "q7 q4"}}
	{{template "turn" list "q2 q3"}}
	{{template "turn" list "q5 q6"}}
	{{template "turn" list "q5 q6"}}

	// (q8, q9) is the samples, without the offset and the carrier.
	vld1.32 {d26}, [r7]
	vdup.32 q14, d26[0]
	vdup.32 q15, d26[1]
	vld2.32 {q2, q3}, [r2]
	vsub.f32 q2, q2, q14
	vsub.f32 q3, q3, q15
	vst2.32 {q2, q3}, [r2]!
	// Swapping I and Q conjugates the other factor.
	{{template "times" list "q9 q8  q3 q2  q5 q6"}}

	// (q10, q11) is the nearest points.
	{{template "nearest" list "q10 q8 d3[0]"}}
	{{template "nearest" list "q11 q9 d3[1]"}}
	CMP $0, R5
	BEQ levels
	vshl.i32 q13, q10, #4
	vorr q13, q13, q11
	vmovn.i32 d26, q13
	vmovn.i16 d26, q13
	vst1.32 {d26[0]}, [r4]!

levels:
	{{template "level" list "q10 d3[0]"}}
	{{template "level" list "q11 d3[1]"}}

	// (q8, q9) is the errors, and q7 the lead.
	vsub.f32 q8, q8, q10
	vsub.f32 q9, q9, q11
	vdup.32 q14, d0[0]
	vneg.f32 q13, q14
	{{template "within" list "q8 q13 q14"}}
	{{template "within" list "q9 q13 q14"}}
	vmul.f32 q7, q9, q10
	vmls.f32 q7, q8, q11
	vpadd.f32 d14, d14, d15
	vpadd.f32 d14, d14, d14
	vmov d15, d14
	vmul.f32 q7, q7, d0[1]
	vmov.f32 q13, #-8.0
	vmov.f32 q14, #8.0 // maxLead
	{{template "within" list "q7 q13 q14"}}

	{{template "times" list "q2 q3  q10 q11  q5 q6"}}
	vst2.32 {q2, q3}, [r0]!
	{{template "times" list "q2 q3  q8 q9  q5 q6"}}
	vst2.32 {q2, q3}, [r1]!

	// The last symbol's carrier is brought to unit size, and steered.
	vdup.32 q5, d11[1]
	vdup.32 q6, d13[1]
	vmul.f32 q8, q5, q5
	vmla.f32 q8, q6, q6
	vmov.f32 q9, #0.5
	vmov.f32 q10, #1.5
	vmls.f32 q10, q9, q8
	vmul.f32 q5, q5, q10
	vmul.f32 q6, q6, q10
	vmov q9, q4
	vmla.f32 q9, q7, d1[0]
	{{template "cosine" list "q8 q9"}}
	{{template "times" list "q2 q3  q5 q6  q8 q9"}}
	vmla.f32 q4, q7, d1[1]
	vld1.32 {d28[], d29[]}, [r8]
	vneg.f32 q13, q14
	{{template "within" list "q4 q13 q14"}}

	SUB.S $4, R3
	BGT run
	vst1.32 {d4[0]}, [r6]!
	vst1.32 {d6[0]}, [r6]!
	vst1.32 {d8[0]}, [r6]
	RET
