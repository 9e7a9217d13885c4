#include "textflag.h"

// Adds one element of a, times the panel row in Y8 and Y9, to a row of sums.
#define ROW(element, low, high) \
	VBROADCASTSS element, Y10  \
	VFMADD231PS  Y8, Y10, low  \
	VFMADD231PS  Y9, Y10, high

#define STORE(low, high) \
	VMOVUPS low, (DI)    \
	VMOVUPS high, 32(DI) \
	LEAQ    (DI)(R8*4), DI

// vectorTile is portableTile with AVX2. Y0 to Y7 hold the 4×16 sums.
TEXT ·vectorTile(SB), NOSPLIT, $0-48
	MOVQ dst+0(FP), DI
	MOVQ dstStep+8(FP), R8
	MOVQ a+16(FP), SI
	MOVQ aStep+24(FP), R9
	MOVQ panel+32(FP), BX
	MOVQ depth+40(FP), CX
	LEAQ (SI)(R9*8), DX // third row of a
	VXORPS Y0, Y0, Y0
	VXORPS Y1, Y1, Y1
	VXORPS Y2, Y2, Y2
	VXORPS Y3, Y3, Y3
	VXORPS Y4, Y4, Y4
	VXORPS Y5, Y5, Y5
	VXORPS Y6, Y6, Y6
	VXORPS Y7, Y7, Y7

next:
	VMOVUPS (BX), Y8
	VMOVUPS 32(BX), Y9
	ROW((SI), Y0, Y1)
	ROW((SI)(R9*4), Y2, Y3)
	ROW((DX), Y4, Y5)
	ROW((DX)(R9*4), Y6, Y7)
	ADDQ $4, SI
	ADDQ $4, DX
	ADDQ $64, BX
	DECQ CX
	JNZ  next

	STORE(Y0, Y1)
	STORE(Y2, Y3)
	STORE(Y4, Y5)
	STORE(Y6, Y7)
	VZEROUPPER
	RET
