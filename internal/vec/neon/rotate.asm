// func rotateSIMD(dst, x, table []complex64, cos, sin float32)
TEXT ·rotateSIMD(SB), NOSPLIT, $0-44
	MOVW dst_base+0(FP), R0
	MOVW x_base+12(FP), R1
	MOVW x_len+16(FP), R2
	MOVW table_base+24(FP), R3
	MOVW cos+36(FP), R4
	MOVW sin+40(FP), R5
	vmov d0, r4, r5

four:
	vld2.32 {q2, q3}, [r3]!
	vld2.32 {q6, q7}, [r1]!
	{{template "times" list "q4 q5  q2 q3  d0[0] d0[1]"}}
	{{template "times" list "q2 q3  q6 q7  q4 q5"}}
	vst2.32 {q2, q3}, [r0]!
	SUB.S $4, R2
	BGT four
	RET
