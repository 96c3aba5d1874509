//go:build !purego

#include "textflag.h"

#define ARGUMENTS \
	MOVQ keys+0(FP), SI      \
	MOVQ payloads+8(FP), DI  \
	MOVQ length+16(FP), CX   \
	MOVQ distance+24(FP), DX \
	LEAQ (SI)(DX*1), R8      \
	LEAQ (DI)(DX*1), R9

// func shiftUp(keys *byte, payloads *Payload, length, distance int)
TEXT ·shiftUp(SB), NOSPLIT, $0-32
	ARGUMENTS
	ANDQ $-32, CX

block:
	VMOVDQU (SI)(CX*1), Y0
	VMOVDQU (DI)(CX*1), Y1
	VMOVDQU Y0, (R8)(CX*1)
	VMOVDQU Y1, (R9)(CX*1)
	SUBQ    $32, CX
	JGE     block
	VZEROUPPER
	RET

// func shiftDown(keys *byte, payloads *Payload, length, distance int)
TEXT ·shiftDown(SB), NOSPLIT, $0-32
	ARGUMENTS
	XORL AX, AX

block:
	VMOVDQU (R8)(AX*1), Y0
	VMOVDQU (R9)(AX*1), Y1
	VMOVDQU Y0, (SI)(AX*1)
	VMOVDQU Y1, (DI)(AX*1)
	ADDQ    $32, AX
	CMPQ    AX, CX
	JLT     block
	VZEROUPPER
	RET
