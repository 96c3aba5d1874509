//go:build !purego

#include "textflag.h"

// PREFETCH requests the DX bytes at DI. The number of rounds depends on the
// length alone, so the loop predicts well.
#define PREFETCH \
	MOVQ ·lineSize(SB), R8 \
	ADDQ DI, DX            \
	JMP  more              \
line:                      \
	PREFETCHT0 (DI)        \
	ADDQ R8, DI            \
more:                      \
	CMPQ DI, DX            \
	JB   line

// HALVE narrows the CX keys from slot BX to the half that holds the answer.
#define HALVE(CMP, SIZE) \
	MOVQ    CX, DX                  \
	SHRQ    $1, DX                  \
	LEAQ    (BX)(DX*1), R8          \
	SUBQ    DX, CX                  \
	CMP     -SIZE(SI)(R8*SIZE), AX  \
	CMOVQLT R8, BX

// NARROW leaves in BX the start of a window of 16 keys that holds the answer.
// With fewer keys than that it finds the answer by halving, and jumps to done.
#define NARROW(CMP, SIZE) \
	XORL    BX, BX                \
	CMPQ    CX, $16               \
	JEQ     window                \
	JA      many                  \
	TESTQ   CX, CX                \
	JEQ     done                  \
few:                              \
	CMPQ    CX, $1                \
	JEQ     last                  \
	HALVE(CMP, SIZE)              \
	JMP     few                   \
last:                             \
	LEAQ    1(BX), R8             \
	CMP     (SI)(BX*SIZE), AX     \
	CMOVQLT R8, BX                \
	JMP     done                  \
many:                             \
	LEAQ    -16(CX), R9           \
halve:                            \
	HALVE(CMP, SIZE)              \
	CMPQ    CX, $16               \
	JA      halve                 \
	CMPQ    BX, R9                \
	CMOVQGT R9, BX                \
window:

// func prefetch(fetch *byte, fetchBytes int)
TEXT ·prefetch(SB), NOSPLIT, $0-16
	MOVQ fetch+0(FP), DI
	MOVQ fetchBytes+8(FP), DX
	PREFETCH
	RET

// func below64(keys *int64, n int, key int64, fetch *byte, fetchBytes int) int
TEXT ·below64(SB), NOSPLIT, $0-48
	MOVQ fetch+24(FP), DI
	MOVQ fetchBytes+32(FP), DX
	PREFETCH
	CMPB ·vectors(SB), $0
	JEQ  portable
	MOVQ keys+0(FP), SI
	MOVQ n+8(FP), CX
	MOVQ key+16(FP), AX
	NARROW(CMPQ, 8)
	VPBROADCASTQ key+16(FP), Y0
	VPCMPGTQ     (SI)(BX*8), Y0, Y1
	VPCMPGTQ     32(SI)(BX*8), Y0, Y2
	VPCMPGTQ     64(SI)(BX*8), Y0, Y3
	VPCMPGTQ     96(SI)(BX*8), Y0, Y4
	VPACKSSDW    Y2, Y1, Y1
	VPACKSSDW    Y4, Y3, Y3
	VPACKSSDW    Y3, Y1, Y1
	VPMOVMSKB    Y1, DX
	VZEROUPPER
	POPCNTL      DX, DX
	SHRL         $1, DX // two mask bits a key
	ADDQ         DX, BX

done:
	MOVQ BX, ret+40(FP)
	RET

portable:
	JMP ·portable64(SB)

// func below32(keys *int32, n int, key int32, fetch *byte, fetchBytes int) int
TEXT ·below32(SB), NOSPLIT, $0-48
	MOVQ fetch+24(FP), DI
	MOVQ fetchBytes+32(FP), DX
	PREFETCH
	CMPB ·vectors(SB), $0
	JEQ  portable
	MOVQ keys+0(FP), SI
	MOVQ n+8(FP), CX
	MOVL key+16(FP), AX
	NARROW(CMPL, 4)
	VMOVD        AX, X0
	VPBROADCASTD X0, Y0
	VPCMPGTD     (SI)(BX*4), Y0, Y1
	VPCMPGTD     32(SI)(BX*4), Y0, Y2
	VPACKSSDW    Y2, Y1, Y1
	VPMOVMSKB    Y1, DX
	VZEROUPPER
	POPCNTL      DX, DX
	SHRL         $1, DX
	ADDQ         DX, BX

done:
	MOVQ BX, ret+40(FP)
	RET

portable:
	JMP ·portable32(SB)
