//go:build !noasm

#include "textflag.h"

// The assembler has no names for these operations on four floats. Registers
// are given by number, in its order: d = n op m.
#define OP(base, m, n, d) WORD $(base | (m)<<16 | (n)<<5 | (d))
#define FADD4(m, n, d) OP(0x4e20d400, m, n, d)
#define FSUB4(m, n, d) OP(0x4ea0d400, m, n, d)
#define FMUL4(m, n, d) OP(0x6e20dc00, m, n, d)
#define FMAX4(m, n, d) OP(0x4e20f400, m, n, d)
#define FADDP4(m, n, d) OP(0x6e20d400, m, n, d)
#define FABS4(n, d) OP(0x4ea0f800, 0, n, d)
#define FMAXV4(n, d) OP(0x6e30f800, 0, n, d)
#define UMAXV4(n, d) OP(0x6eb0a800, 0, n, d)

// func normalizeSIMD(dst, x []float32, even, odd, gain float32) (peak uint32)
TEXT ·normalizeSIMD(SB), NOSPLIT, $0-68
	MOVD  dst_base+0(FP), R0
	MOVD  x_base+24(FP), R1
	MOVD  x_len+32(FP), R2
	MOVWU even+48(FP), R3
	MOVWU odd+52(FP), R4
	ORR   R4<<32, R3
	VDUP  R3, V2.D2
	MOVWU gain+56(FP), R3
	VDUP  R3, V3.S4
	VEOR  V4.B16, V4.B16, V4.B16

loop:
	VLD1.P 32(R1), [V0.S4, V1.S4]
	FSUB4(2, 0, 0)
	FSUB4(2, 1, 1)
	FMUL4(3, 0, 0)
	FMUL4(3, 1, 1)
	VST1.P [V0.S4, V1.S4], 32(R0)
	FABS4(0, 0)
	FABS4(1, 1)
	VUMAX  V0.S4, V1.S4, V0.S4
	VUMAX  V0.S4, V4.S4, V4.S4
	SUBS   $8, R2
	BGT    loop

	UMAXV4(4, 4)
	VMOV V4.S[0], R3
	MOVW R3, peak+64(FP)
	RET

// func momentsSIMD(m *moments, x []float32)
TEXT ·momentsSIMD(SB), NOSPLIT, $0-32
	MOVD m+0(FP), R0
	MOVD x_base+8(FP), R1
	MOVD x_len+16(FP), R2
	VEOR V2.B16, V2.B16, V2.B16
	VEOR V3.B16, V3.B16, V3.B16
	VEOR V4.B16, V4.B16, V4.B16

loop:
	VLD1.P 32(R1), [V0.S4, V1.S4]
	FADD4(0, 1, 5)
	FMUL4(0, 0, 0)
	FMUL4(1, 1, 1)
	FADD4(5, 2, 2)
	FADD4(0, 1, 5)
	FMAX4(0, 1, 6)
	FADD4(5, 3, 3)
	FMAX4(6, 4, 4)
	SUBS   $8, R2
	BGT    loop

	VEXT  $8, V2.B16, V2.B16, V5.B16
	FADD4(5, 2, 2)
	FADDP4(3, 3, 3)
	FADDP4(3, 3, 3)
	FMAXV4(4, 4)
	FMOVD F2, (R0)
	FMOVS F3, 8(R0)
	FMOVS F4, 12(R0)
	RET

// func mixSIMD(dst, x []float32, a, b float32)
TEXT ·mixSIMD(SB), NOSPLIT, $0-56
	MOVD  dst_base+0(FP), R0
	MOVD  x_base+24(FP), R1
	MOVD  x_len+32(FP), R2
	MOVWU a+48(FP), R3
	VDUP  R3, V4.S4
	MOVWU b+52(FP), R3
	VDUP  R3, V5.S4

loop:
	VLD1   (R0), [V0.S4, V1.S4]
	VLD1.P 32(R1), [V2.S4, V3.S4]
	FMUL4(4, 0, 0)
	FMUL4(4, 1, 1)
	VFMLA  V5.S4, V2.S4, V0.S4
	VFMLA  V5.S4, V3.S4, V1.S4
	VST1.P [V0.S4, V1.S4], 32(R0)
	SUBS   $8, R2
	BGT    loop
	RET

// func multiplySIMD(dst, a, b []float32)
TEXT ·multiplySIMD(SB), NOSPLIT, $0-72
	MOVD dst_base+0(FP), R0
	MOVD a_base+24(FP), R1
	MOVD a_len+32(FP), R2
	MOVD b_base+48(FP), R3

loop:
	VLD1.P 32(R1), [V0.S4, V1.S4]
	VLD1.P 32(R3), [V2.S4, V3.S4]
	FMUL4(2, 0, 0)
	FMUL4(3, 1, 1)
	VST1.P [V0.S4, V1.S4], 32(R0)
	SUBS   $8, R2
	BGT    loop
	RET

// func dotSIMD(a, b []float32) float32
TEXT ·dotSIMD(SB), NOSPLIT, $0-52
	MOVD a_base+0(FP), R0
	MOVD a_len+8(FP), R2
	MOVD b_base+24(FP), R1
	VEOR V4.B16, V4.B16, V4.B16
	VEOR V5.B16, V5.B16, V5.B16

loop:
	VLD1.P 32(R0), [V0.S4, V1.S4]
	VLD1.P 32(R1), [V2.S4, V3.S4]
	VFMLA  V0.S4, V2.S4, V4.S4
	VFMLA  V1.S4, V3.S4, V5.S4
	SUBS   $8, R2
	BGT    loop

	FADD4(5, 4, 4)
	FADDP4(4, 4, 4)
	FADDP4(4, 4, 4)
	FMOVS F4, ret+48(FP)
	RET
