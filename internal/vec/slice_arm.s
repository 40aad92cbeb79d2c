// Code generated from neon/slice.asm by "make neon". DO NOT EDIT.

//go:build !noasm

#include "textflag.h"

// func sliceSIMD(symbols, e, y []complex64, cells []uint8, loop *PhaseLoop, lattice *Lattice)
TEXT ·sliceSIMD(SB), NOSPLIT, $0-56
	MOVW symbols_base+0(FP), R0
	MOVW e_base+12(FP), R1
	MOVW y_base+24(FP), R2
	MOVW y_len+28(FP), R3
	MOVW cells_base+36(FP), R4
	MOVW cells_len+40(FP), R5
	MOVW loop+48(FP), R6
	MOVW lattice+52(FP), R7
	ADD $8, R7, R8
	WORD $0xf4282a8f // vld1.32 {d2, d3}, [r8]
	MOVW R6, R8
	WORD $0xf4a84cad // vld1.32 {d4[], d5[]}, [r8]!
	WORD $0xf4a86cad // vld1.32 {d6[], d7[]}, [r8]!
	WORD $0xf4a88cad // vld1.32 {d8[], d9[]}, [r8]!
	WORD $0xf4280a8d // vld1.32 {d0, d1}, [r8]! // R8 is left at MaxFrequency

run:
	// (q5, q6) is the carrier at each symbol.
	WORD $0xf348ed58 // vmul.f32 q15, q4, q4
	WORD $0xf2c6cf50 // vmov.f32 q14, #0.5
	WORD $0xf287ef50 // vmov.f32 q7, #1.0
	WORD $0xf22cedfe // vmls.f32 q7, q14, q15
	WORD $0xf3440d5e // vmul.f32 q8, q2, q7
	WORD $0xf3462d5e // vmul.f32 q9, q3, q7
	WORD $0xf2660d58 // vmls.f32 q8, q3, q4
	WORD $0xf2442d58 // vmla.f32 q9, q2, q4
	WORD $0xf2b4ac60 // vext.32 q5, q2, q8, #3
	WORD $0xf2b6cc62 // vext.32 q6, q3, q9, #3
	WORD $0xf34a0d5e // vmul.f32 q8, q5, q7
	WORD $0xf34c2d5e // vmul.f32 q9, q6, q7
	WORD $0xf26c0d58 // vmls.f32 q8, q6, q4
	WORD $0xf24a2d58 // vmla.f32 q9, q5, q4
	WORD $0xf2b4ac60 // vext.32 q5, q2, q8, #3
	WORD $0xf2b6cc62 // vext.32 q6, q3, q9, #3
	WORD $0xf34a0d5e // vmul.f32 q8, q5, q7
	WORD $0xf34c2d5e // vmul.f32 q9, q6, q7
	WORD $0xf26c0d58 // vmls.f32 q8, q6, q4
	WORD $0xf24a2d58 // vmla.f32 q9, q5, q4
	WORD $0xf2b4ac60 // vext.32 q5, q2, q8, #3
	WORD $0xf2b6cc62 // vext.32 q6, q3, q9, #3

	// (q8, q9) is the samples, without the offset and the carrier.
	WORD $0xf467a78f // vld1.32 {d26}, [r7]
	WORD $0xf3f4cc6a // vdup.32 q14, d26[0]
	WORD $0xf3fcec6a // vdup.32 q15, d26[1]
	WORD $0xf422438f // vld2.32 {q2, q3}, [r2]
	WORD $0xf2244d6c // vsub.f32 q2, q2, q14
	WORD $0xf2266d6e // vsub.f32 q3, q3, q15
	WORD $0xf402438d // vst2.32 {q2, q3}, [r2]!
	// Swapping I and Q conjugates the other factor.
	WORD $0xf3462d5a // vmul.f32 q9, q3, q5
	WORD $0xf3440d5a // vmul.f32 q8, q2, q5
	WORD $0xf2642d5c // vmls.f32 q9, q2, q6
	WORD $0xf2460d5c // vmla.f32 q8, q3, q6

	// (q10, q11) is the nearest points.
	WORD $0xf3f4ac43 // vdup.32 q13, d3[0]
	WORD $0xf2c64f50 // vmov.f32 q10, #0.5
	WORD $0xf2444dea // vadd.f32 q10, q10, q13
	WORD $0xf24aadea // vadd.f32 q13, q13, q13
	WORD $0xf3e041e2 // vmla.f32 q10, q8, d2[1]
	WORD $0xf2644fea // vmin.f32 q10, q10, q13
	WORD $0xf3fb47e4 // vcvt.u32.f32 q10, q10 // NaN and all below zero give 0
	WORD $0xf3fcac43 // vdup.32 q13, d3[1]
	WORD $0xf2c66f50 // vmov.f32 q11, #0.5
	WORD $0xf2466dea // vadd.f32 q11, q11, q13
	WORD $0xf24aadea // vadd.f32 q13, q13, q13
	WORD $0xf3e261e2 // vmla.f32 q11, q9, d2[1]
	WORD $0xf2666fea // vmin.f32 q11, q11, q13
	WORD $0xf3fb67e6 // vcvt.u32.f32 q11, q11 // NaN and all below zero give 0
	CMP $0, R5
	BEQ levels
	WORD $0xf2e4a574 // vshl.i32 q13, q10, #4
	WORD $0xf26aa1f6 // vorr q13, q13, q11
	WORD $0xf3f6a22a // vmovn.i32 d26, q13
	WORD $0xf3f2a22a // vmovn.i16 d26, q13
	WORD $0xf4c4a80d // vst1.32 {d26[0]}, [r4]!

levels:
	WORD $0xf3f4ac43 // vdup.32 q13, d3[0]
	WORD $0xf3fb46e4 // vcvt.f32.u32 q10, q10
	WORD $0xf2644dea // vsub.f32 q10, q10, q13
	WORD $0xf3e449c2 // vmul.f32 q10, q10, d2[0]
	WORD $0xf3fcac43 // vdup.32 q13, d3[1]
	WORD $0xf3fb66e6 // vcvt.f32.u32 q11, q11
	WORD $0xf2666dea // vsub.f32 q11, q11, q13
	WORD $0xf3e669c2 // vmul.f32 q11, q11, d2[0]

	// (q8, q9) is the errors, and q7 the lead.
	WORD $0xf2600de4 // vsub.f32 q8, q8, q10
	WORD $0xf2622de6 // vsub.f32 q9, q9, q11
	WORD $0xf3f4cc40 // vdup.32 q14, d0[0]
	WORD $0xf3f9a7ec // vneg.f32 q13, q14
	WORD $0xf360eeea // vcgt.f32 q15, q8, q13
	WORD $0xf37a01fe // vbif q8, q13, q15
	WORD $0xf2600fec // vmin.f32 q8, q8, q14
	WORD $0xf362eeea // vcgt.f32 q15, q9, q13
	WORD $0xf37a21fe // vbif q9, q13, q15
	WORD $0xf2622fec // vmin.f32 q9, q9, q14
	WORD $0xf302edf4 // vmul.f32 q7, q9, q10
	WORD $0xf220edf6 // vmls.f32 q7, q8, q11
	WORD $0xf30eed0f // vpadd.f32 d14, d14, d15
	WORD $0xf30eed0e // vpadd.f32 d14, d14, d14
	WORD $0xf22ef11e // vmov d15, d14
	WORD $0xf3aee960 // vmul.f32 q7, q7, d0[1]
	WORD $0xf3c2af50 // vmov.f32 q13, #-8.0
	WORD $0xf2c2cf50 // vmov.f32 q14, #8.0 // maxLead
	WORD $0xf36eee6a // vcgt.f32 q15, q7, q13
	WORD $0xf33ae1fe // vbif q7, q13, q15
	WORD $0xf22eef6c // vmin.f32 q7, q7, q14

	WORD $0xf3044dda // vmul.f32 q2, q10, q5
	WORD $0xf3066dda // vmul.f32 q3, q11, q5
	WORD $0xf2264ddc // vmls.f32 q2, q11, q6
	WORD $0xf2046ddc // vmla.f32 q3, q10, q6
	WORD $0xf400438d // vst2.32 {q2, q3}, [r0]!
	WORD $0xf3004dda // vmul.f32 q2, q8, q5
	WORD $0xf3026dda // vmul.f32 q3, q9, q5
	WORD $0xf2224ddc // vmls.f32 q2, q9, q6
	WORD $0xf2006ddc // vmla.f32 q3, q8, q6
	WORD $0xf401438d // vst2.32 {q2, q3}, [r1]!

	// The last symbol's carrier is brought to unit size, and steered.
	WORD $0xf3bcac4b // vdup.32 q5, d11[1]
	WORD $0xf3bccc4d // vdup.32 q6, d13[1]
	WORD $0xf34a0d5a // vmul.f32 q8, q5, q5
	WORD $0xf24c0d5c // vmla.f32 q8, q6, q6
	WORD $0xf2c62f50 // vmov.f32 q9, #0.5
	WORD $0xf2c74f58 // vmov.f32 q10, #1.5
	WORD $0xf2624df0 // vmls.f32 q10, q9, q8
	WORD $0xf30aad74 // vmul.f32 q5, q5, q10
	WORD $0xf30ccd74 // vmul.f32 q6, q6, q10
	WORD $0xf2682158 // vmov q9, q4
	WORD $0xf3ee2141 // vmla.f32 q9, q7, d1[0]
	WORD $0xf342edf2 // vmul.f32 q15, q9, q9
	WORD $0xf2c6cf50 // vmov.f32 q14, #0.5
	WORD $0xf2c70f50 // vmov.f32 q8, #1.0
	WORD $0xf26c0dfe // vmls.f32 q8, q14, q15
	WORD $0xf30a4d70 // vmul.f32 q2, q5, q8
	WORD $0xf30c6d70 // vmul.f32 q3, q6, q8
	WORD $0xf22c4d72 // vmls.f32 q2, q6, q9
	WORD $0xf20a6d72 // vmla.f32 q3, q5, q9
	WORD $0xf3ae8161 // vmla.f32 q4, q7, d1[1]
	WORD $0xf4e8ccaf // vld1.32 {d28[], d29[]}, [r8]
	WORD $0xf3f9a7ec // vneg.f32 q13, q14
	WORD $0xf368ee6a // vcgt.f32 q15, q4, q13
	WORD $0xf33a81fe // vbif q4, q13, q15
	WORD $0xf2288f6c // vmin.f32 q4, q4, q14

	SUB.S $4, R3
	BGT run
	WORD $0xf486480d // vst1.32 {d4[0]}, [r6]!
	WORD $0xf486680d // vst1.32 {d6[0]}, [r6]!
	WORD $0xf486880f // vst1.32 {d8[0]}, [r6]
	RET
