// func fromBytesSIMD(dst []float32, src []byte, zero, scale float32, flip byte)
TEXT ·fromBytesSIMD(SB), NOSPLIT, $0-33
	MOVW  dst_base+0(FP), R0
	MOVW  src_base+12(FP), R1
	MOVW  src_len+16(FP), R2
	MOVW  zero+24(FP), R3
	MOVW  scale+28(FP), R4
	MOVBU flip+32(FP), R5
	vdup.32 q4, r3
	vdup.32 q5, r4
	vdup.8 d12, r5

eight:
	vld1.8 {d0}, [r1]!
	veor d0, d0, d12
	vmovl.u8 q0, d0
	vmovl.u16 q2, d0
	vmovl.u16 q3, d1
	vcvt.f32.u32 q2, q2
	vcvt.f32.u32 q3, q3
	vsub.f32 q2, q2, q4
	vsub.f32 q3, q3, q4
	vmul.f32 q2, q2, q5
	vmul.f32 q3, q3, q5
	vst1.32 {q2, q3}, [r0]!
	SUB.S $8, R2
	BGT eight
	RET
