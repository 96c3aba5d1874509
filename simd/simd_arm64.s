//go:build !purego

#include "textflag.h"

// PREFETCH requests the R5 bytes at R4.
#define PREFETCH \
	MOVD ·lineSize(SB), R6 \
	ADD  R4, R5            \
	B    more              \
line:                      \
	PRFM (R4), PLDL1KEEP   \
	ADD  R6, R4            \
more:                      \
	CMP  R5, R4            \
	BLO  line

// HALVE narrows the R1 keys from slot R3 to the half that holds the answer.
#define HALVE(LOAD, SHIFT) \
	LSR  $1, R1, R4            \
	ADD  R3, R4, R5            \
	SUB  R4, R1                \
	SUB  $1, R5, R6            \
	LOAD (R0)(R6<<SHIFT), R6   \
	CMP  R2, R6                \
	CSEL LT, R5, R3, R3

// NARROW points R0 at a window of 16 keys, from slot R3, that holds the answer.
// With fewer keys than that it finds the answer by halving, and jumps to done.
#define NARROW(LOAD, SHIFT) \
	MOVD ZR, R3                \
	CBZ  R1, done              \
	SUBS $16, R1, R7           \
	BGE  many                  \
few:                           \
	CMP  $1, R1                \
	BEQ  last                  \
	HALVE(LOAD, SHIFT)         \
	B    few                   \
last:                          \
	LOAD (R0)(R3<<SHIFT), R6   \
	CMP  R2, R6                \
	CINC LT, R3, R3            \
	B    done                  \
halve:                         \
	HALVE(LOAD, SHIFT)         \
many:                          \
	CMP  $16, R1               \
	BGT  halve                 \
	CMP  R7, R3                \
	CSEL GT, R7, R3, R3        \
	ADD  R3<<SHIFT, R0

// The Go assembler lacks CMGT. These set register V to all ones in each lane
// where V16 is greater.
#define GREATER_2D(V) WORD $(0x4EE03600 | V<<16 | V)
#define GREATER_4S(V) WORD $(0x4EA03600 | V<<16 | V)

// func prefetch(fetch *byte, fetchBytes int)
TEXT ·prefetch(SB), NOSPLIT, $0-16
	MOVD fetch+0(FP), R4
	MOVD fetchBytes+8(FP), R5
	PREFETCH
	RET

// func below64(keys *int64, n int, key int64, fetch *byte, fetchBytes int) int
TEXT ·below64(SB), NOSPLIT, $0-48
	MOVD   fetch+24(FP), R4
	MOVD   fetchBytes+32(FP), R5
	PREFETCH
	MOVBU  ·vectors(SB), R4
	CBZ    R4, portable
	MOVD   keys+0(FP), R0
	MOVD   n+8(FP), R1
	MOVD   key+16(FP), R2
	NARROW(MOVD, 3)
	VDUP   R2, V16.D2
	VLD1.P 64(R0), [V0.D2, V1.D2, V2.D2, V3.D2]
	VLD1   (R0), [V4.D2, V5.D2, V6.D2, V7.D2]
	GREATER_2D(0)
	GREATER_2D(1)
	GREATER_2D(2)
	GREATER_2D(3)
	GREATER_2D(4)
	GREATER_2D(5)
	GREATER_2D(6)
	GREATER_2D(7)
	VADD   V1.D2, V0.D2, V0.D2
	VADD   V3.D2, V2.D2, V2.D2
	VADD   V5.D2, V4.D2, V4.D2
	VADD   V7.D2, V6.D2, V6.D2
	VADD   V2.D2, V0.D2, V0.D2
	VADD   V6.D2, V4.D2, V4.D2
	VADD   V4.D2, V0.D2, V0.D2
	VADDP  V0.D2, V0.D2, V0.D2
	VMOV   V0.D[0], R4
	SUB    R4, R3 // each lesser key added -1

done:
	MOVD R3, ret+40(FP)
	RET

portable:
	B ·portable64(SB)

// func below32(keys *int32, n int, key int32, fetch *byte, fetchBytes int) int
TEXT ·below32(SB), NOSPLIT, $0-48
	MOVD  fetch+24(FP), R4
	MOVD  fetchBytes+32(FP), R5
	PREFETCH
	MOVBU ·vectors(SB), R4
	CBZ   R4, portable
	MOVD  keys+0(FP), R0
	MOVD  n+8(FP), R1
	MOVW  key+16(FP), R2
	NARROW(MOVW, 2)
	VDUP  R2, V16.S4
	VLD1  (R0), [V0.S4, V1.S4, V2.S4, V3.S4]
	GREATER_4S(0)
	GREATER_4S(1)
	GREATER_4S(2)
	GREATER_4S(3)
	VADD  V1.S4, V0.S4, V0.S4
	VADD  V3.S4, V2.S4, V2.S4
	VADD  V2.S4, V0.S4, V0.S4
	VADDV V0.S4, V0
	VMOV  V0.S[0], R4
	SXTW  R4, R4
	SUB   R4, R3

done:
	MOVD R3, ret+40(FP)
	RET

portable:
	B ·portable32(SB)
