//go:build !purego

#include "textflag.h"

// BEGIN takes the next block from R15.
#define BEGIN(from, sum) \
	TZCNTL R15, from         \
	BLSRL  R15, R15          \
	SHLXQ  CX, from, from    \
	LEAL   (BX)(from*1), sum \
	NOTL   sum               \
	ADDQ   R9, from

// FINISH takes the next block from R8, and stores its sum.
#define FINISH(sum) \
	TZCNTL R8, R15          \
	NOTL   sum              \
	MOVL   sum, (DI)(R15*4) \
	BLSRL  R8, R8

#define ONE(at) CRC32Q at(SI), AX

#define THREE(at) \
	CRC32Q at(SI), AX  \
	CRC32Q at(R11), DX \
	CRC32Q at(R12), R13

#define LINE(STEP, at) \
	STEP(at+0)  \
	STEP(at+8)  \
	STEP(at+16) \
	STEP(at+24) \
	STEP(at+32) \
	STEP(at+40) \
	STEP(at+48) \
	STEP(at+56)

// func crcBlocks(sums *byte, blocks, seed uint32, data *byte, shift uint)
// A CRC32Q takes three cycles, and one can start in each. So blocks go in threes while they last.
TEXT ·crcBlocks(SB), NOSPLIT, $0-32
	MOVQ sums+0(FP), DI
	MOVL blocks+8(FP), R8
	MOVL seed+12(FP), BX
	MOVQ data+16(FP), R9
	MOVQ shift+24(FP), CX
	MOVQ $1, R10
	SHLQ CX, R10 // the bytes of a block

next:
	MOVL    R8, R15
	BEGIN(SI, AX)
	POPCNTL R8, DX
	CMPL    DX, $3
	JB      single
	BEGIN(R11, DX)
	BEGIN(R12, R13)
	LEAQ    (SI)(R10*1), R15

stepThree:
	LINE(THREE, 0)
	LINE(THREE, 64)
	ADDQ $128, SI
	ADDQ $128, R11
	ADDQ $128, R12
	CMPQ SI, R15
	JB   stepThree
	FINISH(AX)
	FINISH(DX)
	FINISH(R13)
	JNZ  next
	RET

single:
	LEAQ (SI)(R10*1), R15

stepOne:
	LINE(ONE, 0)
	LINE(ONE, 64)
	ADDQ $128, SI
	CMPQ SI, R15
	JB   stepOne
	FINISH(AX)
	JNZ  next
	RET
