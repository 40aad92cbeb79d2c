// Code generated from neon/bytes.asm by "make neon". DO NOT EDIT.

//go:build !noasm

#include "textflag.h"

// func fromBytesSIMD(dst []float32, src []byte, zero, scale float32, flip byte)
TEXT ·fromBytesSIMD(SB), NOSPLIT, $0-33
	MOVW  dst_base+0(FP), R0
	MOVW  src_base+12(FP), R1
	MOVW  src_len+16(FP), R2
	MOVW  zero+24(FP), R3
	MOVW  scale+28(FP), R4
	MOVBU flip+32(FP), R5
	WORD $0xeea83b10 // vdup.32 q4, r3
	WORD $0xeeaa4b10 // vdup.32 q5, r4
	WORD $0xeecc5b10 // vdup.8 d12, r5

eight:
	WORD $0xf421070d // vld1.8 {d0}, [r1]!
	WORD $0xf300011c // veor d0, d0, d12
	WORD $0xf3880a10 // vmovl.u8 q0, d0
	WORD $0xf3904a10 // vmovl.u16 q2, d0
	WORD $0xf3906a11 // vmovl.u16 q3, d1
	WORD $0xf3bb46c4 // vcvt.f32.u32 q2, q2
	WORD $0xf3bb66c6 // vcvt.f32.u32 q3, q3
	WORD $0xf2244d48 // vsub.f32 q2, q2, q4
	WORD $0xf2266d48 // vsub.f32 q3, q3, q4
	WORD $0xf3044d5a // vmul.f32 q2, q2, q5
	WORD $0xf3066d5a // vmul.f32 q3, q3, q5
	WORD $0xf400428d // vst1.32 {q2, q3}, [r0]!
	SUB.S $8, R2
	BGT eight
	RET
