{{- /* This leaves in d0 the sums of the even and the odd products of the row with the
window less q2. Its operand is a label for its loop. */ -}}
{{define "sum" -}}
	{{template "zero" list "q0 q1"}}

{{.}}:
	vld1.32 {q4, q5}, [r8]!
	vld1.32 {q6, q7}, [r9]!
	vsub.f32 q4, q4, q2
	vsub.f32 q5, q5, q2
	vmla.f32 q0, q4, q6
	vmla.f32 q1, q5, q7
	CMP R12, R9
	BNE {{.}}
	vadd.f32 q0, q0, q1
	vadd.f32 d0, d0, d1
{{- end -}}

//	R0 dst   R1 floats of dst left   R2 x   R3 bank   R4 bytes of a row   R5 rows
//	R6 the fraction of at   R7 its whole part   R8 window   R9 row   R12 its end

// LOCATE finds the window and the row, for samples of 1<<shift bytes, and takes a step.
#define LOCATE(shift) \
	ADD   R7<<shift, R2, R8   \
	MULLU R5, R6, (R9, R12)   \
	MULA  R9, R4, R3, R9      \
	MOVW  step_lo+56(FP), R12 \
	ADD.S R12, R6             \
	MOVW  step_hi+60(FP), R12 \
	ADC   R12, R7             \
	ADD   R4, R9, R12

// func resampleSIMD(dst, x, bank []float32, rowLen, rows, width int, at, step uint64)
TEXT ·resampleSIMD(SB), NOSPLIT, $0-64
	MOVW dst_base+0(FP), R0
	MOVW dst_len+4(FP), R1
	MOVW x_base+12(FP), R2
	MOVW bank_base+24(FP), R3
	MOVW rowLen+36(FP), R4
	MOVW rows+40(FP), R5
	MOVW width+44(FP), R8
	MOVW at_lo+48(FP), R6
	MOVW at_hi+52(FP), R7
	MOVW R4<<2, R4
	CMP  $2, R8
	BEQ  iq

real:
	LOCATE(2)
	vld1.32 {d4[], d5[]}, [r8]
	{{template "sum" "realTaps"}}
	vpadd.f32 d0, d0, d0
	vadd.f32 d0, d0, d4
	vst1.32 {d0[0]}, [r0]!
	SUB.S $1, R1
	BGT real
	RET

iq:
	LOCATE(3)
	vld1.32 {d4}, [r8]
	vorr d5, d4, d4
	{{template "sum" "iqTaps"}}
	vadd.f32 d0, d0, d4
	vst1.32 {d0}, [r0]!
	SUB.S $2, R1
	BGT iq
	RET
