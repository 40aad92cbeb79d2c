// func normalizeSIMD(dst, x []float32, even, odd, gain float32) (peak uint32)
TEXT ·normalizeSIMD(SB), NOSPLIT, $0-40
	MOVW dst_base+0(FP), R0
	MOVW x_base+12(FP), R1
	MOVW x_len+16(FP), R2
	MOVW even+24(FP), R3
	MOVW odd+28(FP), R4
	MOVW gain+32(FP), R5
	vmov d4, r3, r4
	vmov d5, r3, r4
	vdup.32 q3, r5
	vmov.i32 q4, #0 // the peak's bits

loop:
	vld1.32 {q0, q1}, [r1]!
	vsub.f32 q0, q0, q2
	vsub.f32 q1, q1, q2
	vmul.f32 q0, q0, q3
	vmul.f32 q1, q1, q3
	vst1.32 {q0, q1}, [r0]!
	vabs.f32 q0, q0
	vabs.f32 q1, q1
	vmax.u32 q0, q0, q1
	vmax.u32 q4, q4, q0
	SUB.S $8, R2
	BGT loop

	vpmax.u32 d8, d8, d9
	vpmax.u32 d8, d8, d8
	vmov.32 r0, d8[0]
	MOVW R0, peak+36(FP)
	RET

// func momentsSIMD(m *moments, x []float32)
TEXT ·momentsSIMD(SB), NOSPLIT, $0-16
	MOVW m+0(FP), R0
	MOVW x_base+4(FP), R1
	MOVW x_len+8(FP), R2
	{{template "zero" list "q2 q3 q4"}}

	// q2 has the sums, q3 the energy and q4 the largest square.
loop:
	vld1.32 {q0, q1}, [r1]!
	vadd.f32 q5, q0, q1
	vmul.f32 q0, q0, q0
	vmul.f32 q1, q1, q1
	vadd.f32 q2, q2, q5
	vadd.f32 q5, q0, q1
	vmax.f32 q6, q0, q1
	vadd.f32 q3, q3, q5
	vmax.f32 q4, q4, q6
	SUB.S $8, R2
	BGT loop

	vadd.f32 d4, d4, d5
	vpadd.f32 d6, d6, d7
	vpadd.f32 d6, d6, d6
	vpmax.f32 d8, d8, d9
	vpmax.f32 d8, d8, d8
	vst1.32 {d4}, [r0]!
	vst1.32 {d6[0]}, [r0]!
	vst1.32 {d8[0]}, [r0]
	RET

// func mixSIMD(dst, x []float32, a, b float32)
TEXT ·mixSIMD(SB), NOSPLIT, $0-32
	MOVW dst_base+0(FP), R0
	MOVW x_base+12(FP), R1
	MOVW x_len+16(FP), R2
	MOVW a+24(FP), R3
	MOVW b+28(FP), R4
	vmov d0, r3, r4

loop:
	vld1.32 {q1, q2}, [r0]
	vld1.32 {q3, q4}, [r1]!
	vmul.f32 q1, q1, d0[0]
	vmul.f32 q2, q2, d0[0]
	vmla.f32 q1, q3, d0[1]
	vmla.f32 q2, q4, d0[1]
	vst1.32 {q1, q2}, [r0]!
	SUB.S $8, R2
	BGT loop
	RET

// func multiplySIMD(dst, a, b []float32)
TEXT ·multiplySIMD(SB), NOSPLIT, $0-36
	MOVW dst_base+0(FP), R0
	MOVW a_base+12(FP), R1
	MOVW a_len+16(FP), R2
	MOVW b_base+24(FP), R3

loop:
	vld1.32 {q0, q1}, [r1]!
	vld1.32 {q2, q3}, [r3]!
	vmul.f32 q0, q0, q2
	vmul.f32 q1, q1, q3
	vst1.32 {q0, q1}, [r0]!
	SUB.S $8, R2
	BGT loop
	RET

// func dotSIMD(a, b []float32) float32
TEXT ·dotSIMD(SB), NOSPLIT, $0-28
	MOVW a_base+0(FP), R0
	MOVW a_len+4(FP), R2
	MOVW b_base+12(FP), R1
	{{template "zero" list "q4 q5"}}

loop:
	vld1.32 {q0, q1}, [r0]!
	vld1.32 {q2, q3}, [r1]!
	vmla.f32 q4, q0, q2
	vmla.f32 q5, q1, q3
	SUB.S $8, R2
	BGT loop

	vadd.f32 q4, q4, q5
	vpadd.f32 d8, d8, d9
	vpadd.f32 d8, d8, d8
	vmov.32 r0, d8[0]
	MOVW R0, ret+24(FP)
	RET
