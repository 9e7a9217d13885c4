#include "textflag.h"

#define CLEAR(s0, s1, s2, s3) \
	VEOR s0.B16, s0.B16, s0.B16 \
	VEOR s1.B16, s1.B16, s1.B16 \
	VEOR s2.B16, s2.B16, s2.B16 \
	VEOR s3.B16, s3.B16, s3.B16

// Adds the next element of a row of a, times the panel row in V16 to V19, to a row of sums.
#define ROW(row, s0, s1, s2, s3) \
	VLD1R.P 4(row), [V20.S4]      \
	VFMLA   V16.S4, V20.S4, s0.S4 \
	VFMLA   V17.S4, V20.S4, s1.S4 \
	VFMLA   V18.S4, V20.S4, s2.S4 \
	VFMLA   V19.S4, V20.S4, s3.S4

#define STORE(s0, s1, s2, s3) \
	VST1 [s0.S4, s1.S4, s2.S4, s3.S4], (R0) \
	ADD  R1<<2, R0, R0

// vectorTile is portableTile with NEON. V0 to V15 hold the 4×16 sums.
TEXT ·vectorTile(SB), NOSPLIT, $0-48
	MOVD dst+0(FP), R0
	MOVD dstStep+8(FP), R1
	MOVD a+16(FP), R2
	MOVD aStep+24(FP), R3
	MOVD panel+32(FP), R4
	MOVD depth+40(FP), R5
	ADD  R3<<2, R2, R6
	ADD  R3<<2, R6, R7
	ADD  R3<<2, R7, R8
	CLEAR(V0, V1, V2, V3)
	CLEAR(V4, V5, V6, V7)
	CLEAR(V8, V9, V10, V11)
	CLEAR(V12, V13, V14, V15)

next:
	VLD1.P 64(R4), [V16.S4, V17.S4, V18.S4, V19.S4]
	ROW(R2, V0, V1, V2, V3)
	ROW(R6, V4, V5, V6, V7)
	ROW(R7, V8, V9, V10, V11)
	ROW(R8, V12, V13, V14, V15)
	SUBS $1, R5
	BNE  next

	STORE(V0, V1, V2, V3)
	STORE(V4, V5, V6, V7)
	STORE(V8, V9, V10, V11)
	STORE(V12, V13, V14, V15)
	RET
