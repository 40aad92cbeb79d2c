//go:build !noasm

#include "textflag.h"

//	DI dst   CX floats of dst left   SI x   DX bank   BX bytes of a row   R8 rows
//	R9 at   R10 step   R11 window   R12 row   AX offset in both

// LOCATE finds the window and the row, for samples of size bytes.
#define LOCATE(size) \
	MOVQ  R9, R11             \
	SHRQ  $32, R11            \
	LEAQ  (SI)(R11*size), R11 \
	MOVL  R9, R12             \
	IMULQ R8, R12             \
	SHRQ  $32, R12            \
	IMULQ BX, R12             \
	ADDQ  DX, R12             \
	ADDQ  R10, R9

// SUM leaves in X0 the sums of the even and odd products, less the sample in Y1.
#define SUM(loop) \
	VXORPS       Y0, Y0, Y0          \
	XORQ         AX, AX              \
loop:                                \
	VSUBPS       (R11)(AX*1), Y1, Y2 \
	VFNMADD231PS (R12)(AX*1), Y2, Y0 \
	ADDQ         $32, AX             \
	CMPQ         AX, BX              \
	JLT          loop                \
	VEXTRACTF128 $1, Y0, X2          \
	VADDPS       X2, X0, X0          \
	VMOVHLPS     X0, X0, X2          \
	VADDPS       X2, X0, X0

// func resampleSIMD(dst, x, bank []float32, rowLen, rows, width int, at, step uint64)
TEXT ·resampleSIMD(SB), NOSPLIT, $0-112
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ x_base+24(FP), SI
	MOVQ bank_base+48(FP), DX
	MOVQ rowLen+72(FP), BX
	MOVQ rows+80(FP), R8
	MOVQ at+96(FP), R9
	MOVQ step+104(FP), R10
	SHLQ $2, BX
	CMPQ width+88(FP), $2
	JEQ  iq

real:
	LOCATE(4)
	VBROADCASTSS (R11), Y1
	SUM(realTaps)
	VMOVSHDUP    X0, X2
	VADDSS       X2, X0, X0
	VADDSS       X1, X0, X0
	VMOVSS       X0, (DI)
	ADDQ         $4, DI
	DECQ         CX
	JGT          real
	VZEROUPPER
	RET

iq:
	LOCATE(8)
	VBROADCASTSD (R11), Y1
	SUM(iqTaps)
	VADDPS       X1, X0, X0
	VMOVSD       X0, (DI)
	ADDQ         $8, DI
	SUBQ         $2, CX
	JGT          iq
	VZEROUPPER
	RET
