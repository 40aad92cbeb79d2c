//go:build !noasm

#include "textflag.h"

#define CONSTANT(i, to) VBROADCASTSS ·gaussConstants+(4*i)(SB), to

// func bellSIMD(dst, i, q []Lanes, b *Bell, floor float32)
TEXT ·bellSIMD(SB), NOSPLIT, $0-84
	MOVQ         dst_base+0(FP), DI
	MOVQ         dst_len+8(FP), CX
	MOVQ         i_base+24(FP), SI
	MOVQ         q_base+48(FP), DX
	MOVQ         b+72(FP), AX
	VBROADCASTSS (AX), Y15          // the centre
	VBROADCASTSS 4(AX), Y14
	VBROADCASTSS 8(AX), Y13
	VMULPS       Y13, Y13, Y13      // the scale, squared
	VBROADCASTSS 12(AX), Y12
	VBROADCASTSS floor+80(FP), Y11
	CONSTANT(2, Y10)

	// The polynomial for 2^f, times the height.
	CONSTANT(3, Y9); VMULPS Y12, Y9, Y9
	CONSTANT(4, Y8); VMULPS Y12, Y8, Y8
	CONSTANT(5, Y7); VMULPS Y12, Y7, Y7
	CONSTANT(6, Y6); VMULPS Y12, Y6, Y6
	CONSTANT(7, Y5); VMULPS Y12, Y5, Y5
	SHLQ $5, CX
	XORQ AX, AX

row:
	VSUBPS      (SI)(AX*1), Y15, Y0
	VSUBPS      (DX)(AX*1), Y14, Y1
	VMULPS      Y0, Y0, Y0
	VFMADD231PS Y1, Y1, Y0
	VMULPS      Y13, Y0, Y0
	VMINPS      Y11, Y0, Y0         // t, or the floor if t is NaN
	VSUBPS      Y0, Y10, Y1         // -round(t), in the low bits
	VSUBPS      Y1, Y10, Y2
	VSUBPS      Y0, Y2, Y0          // f = round(t) - t
	VMOVAPS     Y9, Y2
	VFMADD213PS Y8, Y0, Y2
	VFMADD213PS Y7, Y0, Y2
	VFMADD213PS Y6, Y0, Y2
	VFMADD213PS Y5, Y0, Y2
	VFMADD213PS Y12, Y0, Y2
	VPSLLD      $23, Y1, Y1
	VPADDD      Y1, Y2, Y2
	VMOVUPS     Y2, (DI)(AX*1)
	ADDQ        $32, AX
	CMPQ        AX, CX
	JB          row
	VZEROUPPER
	RET

// func recurseSIMD(states, weights, sums *Lanes, edges []Edge, fanIn, stride, steps, step int, floor float32)
TEXT ·recurseSIMD(SB), NOSPLIT, $0-84
	MOVQ         states+0(FP), SI
	MOVQ         weights+8(FP), DX
	MOVQ         sums+16(FP), DI
	MOVQ         edges_base+24(FP), R9
	MOVQ         edges_len+32(FP), AX
	LEAQ         (R9)(AX*8), R9     // the end of the edges
	MOVQ         stride+56(FP), R10
	SHLQ         $5, R10
	MOVQ         steps+64(FP), CX
	MOVQ         step+72(FP), R11
	SHLQ         $5, R11
	VBROADCASTSS floor+80(FP), Y15
	CONSTANT(8, Y14)                // 1

step:
	MOVQ   edges_base+24(FP), R8
	LEAQ   (SI)(R11*1), R12         // the state to write
	VXORPS Y1, Y1, Y1               // the total

state:
	MOVQ   fanIn+48(FP), R13
	VXORPS Y0, Y0, Y0

edge:
	MOVL        (R8), AX
	MOVL        4(R8), BX
	SHLQ        $5, AX
	SHLQ        $5, BX
	VMOVUPS     (SI)(AX*1), Y2
	VFMADD231PS (DX)(BX*1), Y2, Y0
	ADDQ        $8, R8
	DECQ        R13
	JNZ         edge

	VMOVUPS Y0, (R12)
	VADDPS  Y0, Y1, Y1
	ADDQ    R10, R12
	CMPQ    R8, R9
	JB      state

	VMOVUPS Y1, (DI)
	VDIVPS  Y1, Y14, Y1
	ADDQ    R11, SI

scale:
	SUBQ        R10, R12
	VMOVUPS     (R12), Y0
	VFMADD213PS Y15, Y1, Y0
	VMOVUPS     Y0, (R12)
	CMPQ        R12, SI
	JNE         scale

	ADDQ R11, DX
	ADDQ R11, DI
	DECQ CX
	JNZ  step
	VZEROUPPER
	RET

#define EACH(STEP) \
	STEP(0, Y0); STEP(1, Y1); STEP(2, Y2); STEP(3, Y3); STEP(4, Y4); STEP(5, Y5); STEP(6, Y6); STEP(7, Y7); STEP(8, Y8)
#define ZERO(lag, sum) VXORPS sum, sum, sum
#define ADD(lag, sum) VFMADD231PS (32*lag)(SI), Y9, sum

// The sums of the lanes of a, b, c and d, in X9.
#define TOTALS(a, b, c, d) \
	VHADDPS      b, a, Y9;    \
	VHADDPS      d, c, Y10;   \
	VHADDPS      Y10, Y9, Y9; \
	VEXTRACTF128 $1, Y9, X10; \
	VADDPS       X10, X9, X9

// func correlateLanesSIMD(dst *[9]float32, weights, x []Lanes)
TEXT ·correlateLanesSIMD(SB), NOSPLIT, $0-56
	MOVQ dst+0(FP), DI
	MOVQ weights_base+8(FP), DX
	MOVQ weights_len+16(FP), CX
	MOVQ x_base+32(FP), SI
	EACH(ZERO)

row:
	VMOVUPS (DX), Y9
	EACH(ADD)
	ADDQ    $32, DX
	ADDQ    $32, SI
	DECQ    CX
	JNZ     row

	TOTALS(Y0, Y1, Y2, Y3)
	VMOVUPS X9, (DI)
	TOTALS(Y4, Y5, Y6, Y7)
	VMOVUPS X9, 16(DI)
	TOTALS(Y8, Y8, Y8, Y8)
	VMOVSS  X9, 32(DI)
	VZEROUPPER
	RET
