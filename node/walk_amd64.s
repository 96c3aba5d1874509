//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// LINES prefetches from AX to DX, both included.
#define LINES(label) \
label:               \
	PREFETCHT0 (AX)  \
	ADDQ $64, AX     \
	CMPQ AX, DX      \
	JB   label       \
	PREFETCHT0 (DX)

// ENTRIES prefetches a leaf's entries from slot BX to slot R14, and its end.
#define ENTRIES(keys, payloads) \
	MOVQ  Level_Last(R13), AX          \
	PREFETCHT0 (SI)(AX*1)              \
	LEAQ  (SI)(BX*SIZE), AX            \
	LEAQ  (SI)(R14*SIZE), DX           \
	LINES(keys)                        \
	MOVQ  Level_PayloadBytes(R13), AX  \
	IMULQ AX, R14                      \
	IMULQ BX, AX                       \
	MOVQ  Level_PayloadsAt(R13), DX    \
	ADDQ  SI, DX                       \
	ADDQ  DX, AX                       \
	ADDQ  R14, DX                      \
	LINES(payloads)

// PROBE moves DX on by R14 slots, and BX with it if the key before DX is less.
#define PROBE \
	ADDQ    R14, DX                \
	CMP     -SIZE(SI)(DX*SIZE), R8 \
	CMOVQLT DX, BX

#define SIZE 8
#define CMP CMPQ
#define LOAD MOVQ
#define FIRST_KEYS ·firstKeys64(SB)
#define BROADCAST VPBROADCASTQ Walk_Key(DI), Y0
#define COMPARE \
	VPCMPGTQ  (SI)(BX*8), Y0, Y1   \
	VPCMPGTQ  32(SI)(BX*8), Y0, Y2 \
	VPCMPGTQ  64(SI)(BX*8), Y0, Y3 \
	VPCMPGTQ  96(SI)(BX*8), Y0, Y4 \
	VPACKSSDW Y2, Y1, Y1           \
	VPACKSSDW Y4, Y3, Y3           \
	VPACKSSDW Y3, Y1, Y1           \
	VPMOVMSKB Y1, AX

// func walk64(r *Route, walks *Walk, count int)
TEXT ·walk64(SB), NOSPLIT, $0-24
#include "walk_amd64.h"

#undef SIZE
#undef CMP
#undef LOAD
#undef FIRST_KEYS
#undef BROADCAST
#undef COMPARE

#define SIZE 4
#define CMP CMPL
#define LOAD MOVLQSX
#define FIRST_KEYS ·firstKeys32(SB)
#define BROADCAST VPBROADCASTD Walk_Key(DI), Y0
#define COMPARE \
	VPCMPGTD  (SI)(BX*4), Y0, Y1   \
	VPCMPGTD  32(SI)(BX*4), Y0, Y2 \
	VPACKSSDW Y2, Y1, Y1           \
	VPMOVMSKB Y1, AX

// func walk32(r *Route, walks *Walk, count int)
TEXT ·walk32(SB), NOSPLIT, $0-24
#include "walk_amd64.h"
