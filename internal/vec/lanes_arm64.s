//go:build !noasm

#include "textflag.h"

// Instructions on four float32 lanes, given by register number: d = n op m.
#define FADD4(m, n, d) WORD $(0x4E20D400 | (m)<<16 | (n)<<5 | (d))
#define FSUB4(m, n, d) WORD $(0x4EA0D400 | (m)<<16 | (n)<<5 | (d))
#define FMUL4(m, n, d) WORD $(0x6E20DC00 | (m)<<16 | (n)<<5 | (d))
#define FDIV4(m, n, d) WORD $(0x6E20FC00 | (m)<<16 | (n)<<5 | (d))
#define FMINNM4(m, n, d) WORD $(0x4EA0C400 | (m)<<16 | (n)<<5 | (d))
#define FADDP4(m, n, d) WORD $(0x6E20D400 | (m)<<16 | (n)<<5 | (d))
#define FMLA4(m, n, d) WORD $(0x4E20CC00 | (m)<<16 | (n)<<5 | (d))
#define ADD4(m, n, d) WORD $(0x4EA08400 | (m)<<16 | (n)<<5 | (d))
#define SHL4(bits, n, d) WORD $(0x4F205400 | (bits)<<16 | (n)<<5 | (d))
#define MOV4(m, d) WORD $(0x4EA01C00 | (m)<<16 | (m)<<5 | (d))
#define ZERO4(d) WORD $(0x6E201C00 | (d)<<16 | (d)<<5 | (d))

// A row is a pair of registers. Where the macro's name has a 1, that operand is
// a single register which both halves share.
#define BOTH(OP, m, n, d) OP(m, n, d); OP(m+1, n+1, d+1)
#define BOTH1M(OP, m, n, d) OP(m, n, d); OP(m, n+1, d+1)
#define BOTH1N(OP, m, n, d) OP(m, n, d); OP(m+1, n, d+1)
#define ZERO(d) ZERO4(d); ZERO4(d+1)

// to = coefficient + from f, where f is in the pair 0
#define HORNER(coefficient, from, to) MOV4(coefficient, to); MOV4(coefficient, to+1); BOTH(FMLA4, 0, from, to)

// func bellSIMD(dst, i, q []Lanes, b *Bell, floor float32)
TEXT ·bellSIMD(SB), NOSPLIT, $0-84
	MOVD    dst_base+0(FP), R0
	MOVD    dst_len+8(FP), R1
	MOVD    i_base+24(FP), R2
	MOVD    q_base+48(FP), R3
	MOVD    b+72(FP), R4
	VLD4R   (R4), [V16.S4, V17.S4, V18.S4, V19.S4] // I, Q, the scale and the height
	FMUL4(18, 18, 18)
	FMOVS   floor+80(FP), F29
	VDUP    V29.S[0], V29.S4
	MOVD    $·gaussConstants(SB), R4
	VLD4R.P 16(R4), [V20.S4, V21.S4, V22.S4, V23.S4] // V22 rounds, and V23 to V27 are the polynomial for 2^f
	VLD4R   (R4), [V24.S4, V25.S4, V26.S4, V27.S4]
	BOTH1M(FMUL4, 19, 23, 23)
	BOTH1M(FMUL4, 19, 25, 25)
	FMUL4(19, 27, 27)

row:
	VLD1.P 32(R2), [V0.S4, V1.S4]
	VLD1.P 32(R3), [V2.S4, V3.S4]
	BOTH1M(FSUB4, 16, 0, 0)
	BOTH1M(FSUB4, 17, 2, 2)
	BOTH(FMUL4, 0, 0, 0)
	BOTH(FMLA4, 2, 2, 0)
	BOTH1M(FMUL4, 18, 0, 0)
	BOTH1M(FMINNM4, 29, 0, 0) // t, or the floor if t is NaN
	BOTH1N(FSUB4, 0, 22, 2)   // -round(t), in the low bits
	BOTH1N(FSUB4, 2, 22, 4)
	BOTH(FSUB4, 0, 4, 0)      // f = round(t) - t
	MOV4(24, 4)
	MOV4(24, 5)
	BOTH1M(FMLA4, 23, 0, 4)
	HORNER(25, 4, 6)
	HORNER(26, 6, 4)
	HORNER(27, 4, 6)
	HORNER(19, 6, 4)
	BOTH1M(SHL4, 23, 2, 2)
	BOTH(ADD4, 2, 4, 4)
	VST1.P [V4.S4, V5.S4], 32(R0)
	SUBS   $1, R1
	BGT    row
	RET

// func recurseSIMD(states, weights, sums *Lanes, edges []Edge, fanIn, stride, steps, step int, floor float32)
TEXT ·recurseSIMD(SB), NOSPLIT, $0-84
	MOVD  states+0(FP), R0
	MOVD  weights+8(FP), R1
	MOVD  sums+16(FP), R2
	MOVD  edges_base+24(FP), R3
	MOVD  edges_len+32(FP), R4
	ADD   R4<<3, R3, R4 // the end of the edges
	MOVD  fanIn+48(FP), R5
	MOVD  stride+56(FP), R6
	MOVD  steps+64(FP), R7
	MOVD  step+72(FP), R8
	FMOVS floor+80(FP), F16
	VDUP  V16.S[0], V16.S4
	FMOVS $1.0, F17
	VDUP  V17.S[0], V17.S4

step:
	MOVD R3, R9
	ADD  R8<<5, R0, R10 // the state to write
	ZERO(2)             // the total

state:
	MOVD R5, R11
	ZERO(0)

edge:
	LDPW.P 8(R9), (R12, R13)
	ADD    R12<<5, R0, R12
	ADD    R13<<5, R1, R13
	VLD1   (R12), [V4.S4, V5.S4]
	VLD1   (R13), [V6.S4, V7.S4]
	BOTH(FMLA4, 4, 6, 0)
	SUBS   $1, R11
	BGT    edge

	VST1 [V0.S4, V1.S4], (R10)
	BOTH(FADD4, 0, 2, 2)
	ADD  R6<<5, R10
	CMP  R4, R9
	BLO  state

	VST1 [V2.S4, V3.S4], (R2)
	BOTH1N(FDIV4, 2, 17, 2)
	ADD  R8<<5, R0

scale:
	SUB  R6<<5, R10
	VLD1 (R10), [V4.S4, V5.S4]
	MOV4(16, 0)
	MOV4(16, 1)
	BOTH(FMLA4, 2, 4, 0)
	VST1 [V0.S4, V1.S4], (R10)
	CMP  R0, R10
	BNE  scale

	ADD  R8<<5, R1
	ADD  R8<<5, R2
	SUBS $1, R7
	BGT  step
	RET

// Three lags, whose sums are the pairs from the given one. The weights are the pair 18.
#define THREE(sums) \
	VLD1.P 64(R4), [V20.S4, V21.S4, V22.S4, V23.S4]; \
	VLD1.P 32(R4), [V24.S4, V25.S4];                 \
	BOTH(FMLA4, 18, 20, sums);                       \
	BOTH(FMLA4, 18, 22, sums+2);                     \
	BOTH(FMLA4, 18, 24, sums+4)

// The sums of the lanes of four pairs, in the first register of the first.
#define TOTALS(a) \
	FADD4(a+1, a, a); FADD4(a+3, a+2, a+2); FADD4(a+5, a+4, a+4); FADD4(a+7, a+6, a+6); \
	FADDP4(a+2, a, a); FADDP4(a+6, a+4, a+4); FADDP4(a+4, a, a)

// func correlateLanesSIMD(dst *[9]float32, weights, x []Lanes)
TEXT ·correlateLanesSIMD(SB), NOSPLIT, $0-56
	MOVD dst+0(FP), R0
	MOVD weights_base+8(FP), R1
	MOVD weights_len+16(FP), R2
	MOVD x_base+32(FP), R3
	ZERO(0); ZERO(2); ZERO(4); ZERO(6); ZERO(8); ZERO(10); ZERO(12); ZERO(14); ZERO(16)

row:
	VLD1.P 32(R1), [V18.S4, V19.S4]
	MOVD   R3, R4
	THREE(0)
	THREE(6)
	THREE(12)
	ADD    $32, R3
	SUBS   $1, R2
	BGT    row

	TOTALS(0)
	TOTALS(8)
	FADD4(17, 16, 16)
	FADDP4(16, 16, 16)
	FADDP4(16, 16, 16)
	VST1.P [V0.S4], 16(R0)
	VST1.P [V8.S4], 16(R0)
	FMOVS  F16, (R0)
	RET
