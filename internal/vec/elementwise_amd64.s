//go:build !noasm

#include "textflag.h"

// FOLD2 reduces the eight lanes of y, whose low half is x, to an even and an
// odd one. FOLD1 goes on to one. Both overwrite X7.
#define FOLD2(op, y, x) \
	VEXTRACTF128 $1, y, X7    \
	op           X7, x, x     \
	VPERMILPS    $0x4e, x, X7 \
	op           X7, x, x

#define FOLD1(op, y, x) \
	FOLD2(op, y, x)        \
	VPERMILPS $0xb1, x, X7 \
	op        X7, x, x

// func normalizeSIMD(dst, x []float32, even, odd, gain float32) (peak uint32)
TEXT ·normalizeSIMD(SB), NOSPLIT, $0-68
	MOVQ         dst_base+0(FP), DI
	MOVQ         x_base+24(FP), SI
	MOVQ         x_len+32(FP), CX
	VBROADCASTSS even+48(FP), Y1
	VBROADCASTSS odd+52(FP), Y2
	VUNPCKLPS    Y2, Y1, Y1
	VBROADCASTSS gain+56(FP), Y2
	VPCMPEQD     Y3, Y3, Y3
	VPSRLD       $1, Y3, Y3          // all but the sign
	VPXOR        Y4, Y4, Y4
	XORQ         AX, AX

loop:
	VMOVUPS (SI)(AX*4), Y0
	VSUBPS  Y1, Y0, Y0
	VMULPS  Y2, Y0, Y0
	VMOVUPS Y0, (DI)(AX*4)
	VPAND   Y3, Y0, Y0
	VPMAXUD Y0, Y4, Y4
	ADDQ    $8, AX
	CMPQ    AX, CX
	JLT     loop

	FOLD1(VPMAXUD, Y4, X4)
	VMOVD X4, AX
	MOVL  AX, peak+64(FP)
	VZEROUPPER
	RET

// func momentsSIMD(m *moments, x []float32)
TEXT ·momentsSIMD(SB), NOSPLIT, $0-32
	MOVQ   m+0(FP), DI
	MOVQ   x_base+8(FP), SI
	MOVQ   x_len+16(FP), CX
	VXORPS Y1, Y1, Y1
	VXORPS Y2, Y2, Y2
	VXORPS Y3, Y3, Y3

	// Four vectors are combined among themselves first, so that few sums wait for each other.
four:
	CMPQ        CX, $32
	JLT         one
	VMOVUPS     (SI), Y0
	VMOVUPS     32(SI), Y4
	VMOVUPS     64(SI), Y5
	VMOVUPS     96(SI), Y6
	VADDPS      Y0, Y4, Y7
	VADDPS      Y5, Y6, Y8
	VADDPS      Y7, Y8, Y7
	VADDPS      Y7, Y1, Y1
	VMULPS      Y0, Y0, Y0
	VMULPS      Y4, Y4, Y4
	VMULPS      Y5, Y5, Y5
	VMULPS      Y6, Y6, Y6
	VADDPS      Y0, Y4, Y7
	VADDPS      Y5, Y6, Y8
	VADDPS      Y7, Y8, Y7
	VADDPS      Y7, Y2, Y2
	VMAXPS      Y0, Y4, Y0
	VMAXPS      Y5, Y6, Y5
	VMAXPS      Y0, Y5, Y0
	VMAXPS      Y0, Y3, Y3
	ADDQ        $128, SI
	SUBQ        $32, CX
	JMP         four

one:
	TESTQ   CX, CX
	JEQ     done
	VMOVUPS (SI), Y0
	VADDPS  Y0, Y1, Y1
	VMULPS  Y0, Y0, Y0
	VADDPS  Y0, Y2, Y2
	VMAXPS  Y0, Y3, Y3
	ADDQ    $32, SI
	SUBQ    $8, CX
	JMP     one

done:
	FOLD2(VADDPS, Y1, X1)
	FOLD1(VADDPS, Y2, X2)
	FOLD1(VMAXPS, Y3, X3)
	VMOVSD X1, (DI)
	VMOVSS X2, 8(DI)
	VMOVSS X3, 12(DI)
	VZEROUPPER
	RET

// func mixSIMD(dst, x []float32, a, b float32)
TEXT ·mixSIMD(SB), NOSPLIT, $0-56
	MOVQ         dst_base+0(FP), DI
	MOVQ         x_base+24(FP), SI
	MOVQ         x_len+32(FP), CX
	VBROADCASTSS a+48(FP), Y1
	VBROADCASTSS b+52(FP), Y2
	XORQ         AX, AX

loop:
	VMULPS      (DI)(AX*4), Y1, Y0
	VFMADD231PS (SI)(AX*4), Y2, Y0
	VMOVUPS     Y0, (DI)(AX*4)
	ADDQ        $8, AX
	CMPQ        AX, CX
	JLT         loop
	VZEROUPPER
	RET

// func multiplySIMD(dst, a, b []float32)
TEXT ·multiplySIMD(SB), NOSPLIT, $0-72
	MOVQ dst_base+0(FP), DI
	MOVQ a_base+24(FP), SI
	MOVQ a_len+32(FP), CX
	MOVQ b_base+48(FP), DX
	XORQ AX, AX

loop:
	VMOVUPS (SI)(AX*4), Y0
	VMULPS  (DX)(AX*4), Y0, Y0
	VMOVUPS Y0, (DI)(AX*4)
	ADDQ    $8, AX
	CMPQ    AX, CX
	JLT     loop
	VZEROUPPER
	RET

#define PRODUCT(at, sum) \
	VMOVUPS     at(SI), Y0 \
	VFMADD231PS at(DX), Y0, sum

// func dotSIMD(a, b []float32) float32
TEXT ·dotSIMD(SB), NOSPLIT, $0-52
	MOVQ   a_base+0(FP), SI
	MOVQ   a_len+8(FP), CX
	MOVQ   b_base+24(FP), DX
	VXORPS Y1, Y1, Y1
	VXORPS Y2, Y2, Y2
	VXORPS Y3, Y3, Y3
	VXORPS Y4, Y4, Y4

four:
	CMPQ CX, $32
	JLT  one
	PRODUCT(0, Y1)
	PRODUCT(32, Y2)
	PRODUCT(64, Y3)
	PRODUCT(96, Y4)
	ADDQ $128, SI
	ADDQ $128, DX
	SUBQ $32, CX
	JMP  four

one:
	TESTQ CX, CX
	JEQ   done
	PRODUCT(0, Y1)
	ADDQ  $32, SI
	ADDQ  $32, DX
	SUBQ  $8, CX
	JMP   one

done:
	VADDPS Y2, Y1, Y1
	VADDPS Y4, Y3, Y3
	VADDPS Y3, Y1, Y1
	FOLD1(VADDPS, Y1, X1)
	VMOVSS X1, ret+48(FP)
	VZEROUPPER
	RET
