//go:build !purego

#include "textflag.h"

#define CRC32BYTES(at) \
	CRC32Q at+0(SI), AX  \
	CRC32Q at+8(SI), AX  \
	CRC32Q at+16(SI), AX \
	CRC32Q at+24(SI), AX

// func crcBlocks(sums *[32]uint32, blocks, seed uint32, data *byte, shift uint)
// No block waits for the one before, so the processor overlaps them by itself.
TEXT ·crcBlocks(SB), NOSPLIT, $0-32
	MOVQ sums+0(FP), DI
	MOVL blocks+8(FP), R8
	MOVL seed+12(FP), BX
	MOVQ data+16(FP), R9
	MOVQ shift+24(FP), CX
	MOVQ $1, R10
	SHLQ CX, R10 // the bytes of a block

block:
	TZCNTL R8, R11
	SHLXQ  CX, R11, SI
	LEAL   (BX)(SI*1), AX
	NOTL   AX
	ADDQ   R9, SI
	LEAQ   (SI)(R10*1), DX

step:
	CRC32BYTES(0)
	CRC32BYTES(32)
	CRC32BYTES(64)
	CRC32BYTES(96)
	ADDQ $128, SI
	CMPQ SI, DX
	JB   step

	NOTL AX
	MOVL AX, (DI)(R11*4)
	LEAL -1(R8), AX
	ANDL AX, R8
	JNZ  block
	RET
