//go:build !purego

#include "textflag.h"

#define CRC32BYTES(at) \
	CRC32Q at+0(SI), AX  \
	CRC32Q at+8(SI), AX  \
	CRC32Q at+16(SI), AX \
	CRC32Q at+24(SI), AX

// func crcBlocks(sums *uint32, count int, seed uint32, data *byte, blockBytes int)
// No block waits for the one before, so the processor overlaps them by itself.
TEXT ·crcBlocks(SB), NOSPLIT, $0-40
	MOVQ sums+0(FP), DI
	MOVQ count+8(FP), CX
	MOVL seed+16(FP), BX
	MOVQ data+24(FP), SI
	MOVQ blockBytes+32(FP), R8

block:
	MOVL BX, AX
	NOTL AX
	LEAQ (SI)(R8*1), DX

step:
	CRC32BYTES(0)
	CRC32BYTES(32)
	CRC32BYTES(64)
	CRC32BYTES(96)
	ADDQ $128, SI
	CMPQ SI, DX
	JB   step

	NOTL AX
	MOVL AX, (DI)
	ADDQ $4, DI
	ADDL R8, BX
	DECQ CX
	JNZ  block
	RET
