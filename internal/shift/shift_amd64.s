//go:build !purego

#include "textflag.h"

#define ARGUMENTS \
	MOVQ a+0(FP), SI         \
	MOVQ b+8(FP), DI         \
	MOVQ length+16(FP), CX   \
	MOVQ distance+24(FP), DX \
	LEAQ (SI)(DX*1), R8      \
	LEAQ (DI)(DX*1), R9

// func Up(a, b *byte, length, distance int)
TEXT ·Up(SB), NOSPLIT, $0-32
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

// func Down(a, b *byte, length, distance int)
TEXT ·Down(SB), NOSPLIT, $0-32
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

// The offset at which each 4-byte lane of a block ends.
DATA lanes<>+0(SB)/8, $0x0000000800000004
DATA lanes<>+8(SB)/8, $0x000000100000000c
DATA lanes<>+16(SB)/8, $0x0000001800000014
DATA lanes<>+24(SB)/8, $0x000000200000001c
GLOBL lanes<>(SB), RODATA|NOPTR, $32

#define THREE_ARGUMENTS \
	MOVQ         to+0(FP), DI           \
	MOVQ         length+24(FP), CX      \
	MOVQ         distance+32(FP), DX    \
	VBROADCASTSS second+8(FP), Y4       \
	VBROADCASTSS third+16(FP), Y5       \
	VMOVDQU      lanes<>(SB), Y6        \
	VBROADCASTSS lanes<>+28(SB), Y7

// func UpThree(to *byte, second, third, length, distance int)
TEXT ·UpThree(SB), NOSPLIT, $0-40
	THREE_ARGUMENTS
	MOVQ         DI, SI
	SUBQ         DX, SI
	ANDQ         $-32, CX
	VMOVD        CX, X0
	VPBROADCASTD X0, Y0
	VPADDD       Y0, Y6, Y6

block:
	// The masks keep the first block from reading below the node.
	VPCMPGTD   Y4, Y6, Y2
	VPCMPGTD   Y5, Y6, Y3
	VMOVDQU    -8(DI)(CX*1), Y0
	VPMASKMOVD (SI)(CX*1), Y2, Y1
	VBLENDVPS  Y2, Y1, Y0, Y0
	VPMASKMOVD -4(SI)(CX*1), Y3, Y1
	VBLENDVPS  Y3, Y1, Y0, Y0
	VMOVDQU    Y0, (DI)(CX*1)
	VPSUBD     Y7, Y6, Y6
	SUBQ       $32, CX
	JGE        block
	VZEROUPPER
	RET

// func DownThree(to *byte, second, third, length, distance int)
TEXT ·DownThree(SB), NOSPLIT, $0-40
	THREE_ARGUMENTS

block:
	VPCMPGTD  Y4, Y6, Y2
	VPCMPGTD  Y5, Y6, Y3
	VMOVDQU   8(DI), Y0
	VBLENDVPS Y2, (DI)(DX*1), Y0, Y0
	VBLENDVPS Y3, 4(DI)(DX*1), Y0, Y0
	VMOVDQU   Y0, (DI)
	VPADDD    Y7, Y6, Y6
	ADDQ      $32, DI
	SUBQ      $32, CX
	JGT       block
	VZEROUPPER
	RET
