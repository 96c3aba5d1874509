//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// R8 key      R9 its length   R10 ref   R11 bytes known to be shared   R12 step
// R13 level   R14 the node's prefix length   R15 the key's head
// SI node     CX its keys     BX slot   DI the end of the equal heads   AX DX free

// BELOW sets OUT to the number of the node's heads that are less than R15. It
// halves down to a window of 16, and compares that at once.
#define BELOW(OUT, few, halve, compare) \
	VMOVQ        R15, X0                \
	VPBROADCASTQ X0, Y0                 \
	XORL         OUT, OUT               \
	CMPQ         CX, $16                \
	JLE          few                    \
	MOVQ         CX, AX                 \
halve:                                  \
	MOVQ    AX, DX                      \
	SHRQ    $1, DX                      \
	SUBQ    DX, AX                      \
	ADDQ    OUT, DX                     \
	CMPQ    -8(SI)(DX*8), R15           \
	CMOVQLT DX, OUT                     \
	CMPQ    AX, $16                     \
	JA      halve                       \
	LEAQ    -16(CX), AX                 \
	CMPQ    OUT, AX                     \
	CMOVQGT AX, OUT                     \
	MOVL    $-1, DX                     \
	JMP     compare                     \
few:                                    \
	MOVQ masks-8(SP), DX                \
	MOVL (DX)(CX*4), DX                 \
compare:                                \
	VPCMPGTQ  (SI)(OUT*8), Y0, Y1       \
	VPCMPGTQ  32(SI)(OUT*8), Y0, Y2     \
	VPCMPGTQ  64(SI)(OUT*8), Y0, Y3     \
	VPCMPGTQ  96(SI)(OUT*8), Y0, Y4     \
	VPACKSSDW Y2, Y1, Y1                \
	VPACKSSDW Y4, Y3, Y3                \
	VPACKSSDW Y3, Y1, Y1                \
	VPMOVMSKB Y1, AX                    \
	ANDL      DX, AX                    \
	POPCNTL   AX, AX                    \
	SHRL      $1, AX                    \
	ADDQ      AX, OUT

// MISMATCH advances DX to the first index at which the key and the bytes at R15
// differ, or to one that is END or beyond. It reads up to 15 bytes past END.
#define MISMATCH(END, loop, differ, done) \
loop:                                     \
	VMOVDQU   (R8)(DX*1), X1              \
	VPCMPEQB  (R15)(DX*1), X1, X1         \
	VPMOVMSKB X1, AX                      \
	XORL      $0xFFFF, AX                 \
	JNE       differ                      \
	ADDQ      $16, DX                     \
	CMPQ      DX, END                     \
	JLT       loop                        \
	JMP       done                        \
differ:                                   \
	BSFL AX, AX                           \
	ADDQ AX, DX                           \
done:

// STORED_KEY reads the slot in AX: R15 gets the address that its key would have
// if it were stored whole, and AX its length.
#define STORED_KEY \
	MOVWLZX AX, DX                  \
	SHRL    $16, AX                 \
	ANDQ    ByteLevel_lengthMask(R13), AX \
	MOVQ    ByteLevel_top(R13), R15     \
	SUBQ    DX, R15                 \
	SUBQ    AX, R15                 \
	ADDQ    SI, R15

// func walkBytes(level *ByteLevel, groups *unsafe.Pointer, root Node, at Child, key *byte, length int, step *Step) (address *byte, leaf Child, slot int, head int64)
TEXT ·walkBytes(SB), NOSPLIT, $40-88
	LEAQ ·firstKeys64(SB), AX
	MOVQ AX, masks-8(SP)
	MOVQ level+0(FP), R13
	MOVQ root_p+16(FP), SI
	MOVQ at+24(FP), R10
	MOVQ key+32(FP), R8
	MOVQ length+40(FP), R9
	MOVQ step+48(FP), R12
	XORL R11, R11

	// The key's end is read late, and often lies in another cache line.
	PREFETCHT0 (R8)(R9*1)

node:
	MOVQ  ByteLevel_top(R13), R15
	ADDQ  SI, R15
	MOVQ  ByteLevel_Prefetch(R13), DX
	TESTQ DX, DX
	JNE   prefetch

fetched:
	CMPB    ByteLevel_Unread(R13), $0
	JNE     unsearched
	MOVQ    R10, CX
	SHRQ    $const_childHintShift, CX
	ANDL    $0x7FFF, CX
	MOVWLZX trailer_prefixBytes(R15), R14
	CMPQ    R11, R14
	JLT     prefix

head:
	// Up to 7 bytes, and then their number, or 8 if more follow.
	MOVQ    (R8)(R14*1), R15
	BSWAPQ  R15
	MOVQ    R9, DI
	SUBQ    R14, DI
	MOVL    $8, AX
	CMPQ    DI, AX
	CMOVQGT AX, DI
	MOVL    $7, AX
	CMPQ    DI, AX
	CMOVQLT DI, AX
	SHLL    $3, AX
	MOVQ    $-1, DX
	SHRXQ   AX, DX, DX
	NOTQ    DX
	ANDQ    DX, R15
	ORQ     DI, R15
	BTCQ    $63, R15
	CMPB    ByteLevel_headed(R13), $0
	JNE     headedLeaf
	BELOW(BX, few1, halve1, compare1)
	CMPQ    BX, CX
	JEQ     absent
	CMPQ    (SI)(BX*8), R15
	JEQ     equalHeads

	// Between two keys that have the prefix, everything has it.
	CMPQ    R11, R14
	CMOVQGT R11, R14
	TESTQ   BX, BX
	CMOVQNE R14, R11

absent:
	XORL DI, DI

found:
	// DI says whether the key in slot BX is the key.
	TESTQ R12, R12
	JEQ   recorded
	MOVQ  R10, Step_Child(R12)
	MOVQ  BX, Step_Slot(R12)
	SUBQ  $Step__size, R12

recorded:
	IMULQ ByteLevel_payloadBytes(R13), BX
	LEAQ  (SI)(CX*8), SI
	ADDQ  BX, SI
	CMPQ  ByteLevel_lead(R13), $0
	JEQ   leaf
	MOVQ    (SI), R10
	MOVL    R10, AX
	SHRL    $8, AX
	MOVQ    groups+8(FP), SI
	MOVQ    (SI)(AX*8), SI
	MOVBLZX R10, AX
	MOVQ    (SI)(AX*8), SI
	MOVQ    R10, AX
	SHRQ    $27, AX
	ANDL    $(0xFFFF<<5), AX
	ADDQ    AX, SI
	SUBQ    $ByteLevel__size, R13
	JMP     node

leaf:
	TESTQ   DI, DI
	CMOVQEQ DI, SI

done:
	MOVQ    SI, address+56(FP)
	MOVQ    R10, leaf+64(FP)
	VZEROUPPER
	RET

unsearched:
	MOVQ $-1, slot+72(FP)
	JMP  done

	// A series that appends at its own end needs no more than the leaf's last head.
headedLeaf:
	MOVQ CX, BX
	CMPQ -8(SI)(CX*8), R15
	JLT  headFound
	BELOW(BX, few3, halve3, compare3)

headFound:
	MOVQ BX, slot+72(FP)
	MOVQ R15, head+80(FP)
	JMP  done

prefetch:
	PREFETCHT0 (R15)
	PREFETCHT0 -64(R15)
	MOVQ       SI, AX
	ADDQ       SI, DX

lines:
	PREFETCHT0 (AX)
	PREFETCHT0 64(AX)
	SUBQ       $-128, AX
	CMPQ       AX, DX
	JB         lines
	JMP        fetched

prefix:
	CMPQ    R14, ByteLevel_longestPrefix(R13)
	JGT     unsearched
	SUBQ    R14, R15
	MOVQ    R14, DI
	CMPQ    R9, DI
	CMOVQLT R9, DI
	MOVQ    R11, DX
	MISMATCH(DI, loop1, differ1, done1)
	XORL    BX, BX
	CMPQ    DX, DI
	JLT     outside
	CMPQ    R9, R14
	JGE     head
	JMP     lacksPrefix // the key is shorter than the prefix

outside:
	MOVBLZX (R8)(DX*1), AX
	CMPB    AX, (R15)(DX*1)
	CMOVQHI CX, BX

lacksPrefix:
	CMPB ByteLevel_headed(R13), $0
	JNE  unsearched
	JMP  absent

equalHeads:
	CMPQ DI, $8
	MOVL $1, DI
	JLT  found // the head is all of the key
	INCQ R15
	BELOW(DI, few2, halve2, compare2)

	// From here on CX is the address of the slots, and R14 the first index to compare.
	MOVQ    ByteLevel_lead(R13), AX
	ADDQ    CX, AX
	IMULQ   ByteLevel_payloadBytes(R13), AX
	LEAQ    (SI)(CX*8), CX
	ADDQ    AX, CX
	ADDQ    $7, R14
	CMPQ    R14, R11
	CMOVQLT R11, R14
	CMPQ    ByteLevel_lead(R13), $0
	JNE     halveTails

	// In a leaf, first try the key that has the same tag.
	LEAQ  -8(R9), DX
	MOVQ  (R8)(DX*1), R15
	SHRQ  $1, DX
	MOVQ  (R8)(DX*1), AX
	MOVQ  $const_tagMixer, DX
	IMULQ DX, AX
	ADDQ  R15, AX
	IMULQ DX, AX
	SHRQ  $48, AX
	MOVQ  ByteLevel_lengthMask(R13), DX
	NOTQ  DX
	ANDQ  DX, AX
	ORQ   R9, AX
	MOVQ  BX, DX

tags:
	CMPW AX, 2(CX)(DX*4)
	JEQ  tagged
	INCQ DX
	CMPQ DX, DI
	JLT  tags

halveTails:
	// What both bounds share with the key is skipped.
	MOVQ R11, sharedLo-16(SP)
	MOVQ R11, sharedHi-24(SP)

halve:
	LEAQ    (BX)(DI*1), DX
	SHRQ    $1, DX
	MOVQ    DX, mid-32(SP)
	MOVL    (CX)(DX*4), AX
	STORED_KEY
	MOVQ    AX, stored-40(SP)
	CMPQ    R9, AX
	CMOVQLT R9, AX
	MOVQ    R11, DX
	MOVQ    AX, R11
	CMPQ    DX, R14
	CMOVQLT R14, DX
	MISMATCH(R11, loop2, differ2, done2)
	CMPQ    DX, R11
	JGE     byLength
	MOVBLZX (R15)(DX*1), AX
	CMPB    AX, (R8)(DX*1)

ordered:
	// The carry is set if the stored key is the lesser.
	MOVQ    mid-32(SP), AX
	LEAQ    1(AX), R15
	CMOVQCS R15, BX
	CMOVQCC AX, DI
	MOVQ    sharedLo-16(SP), R11
	MOVQ    sharedHi-24(SP), AX
	CMOVQCS DX, R11
	CMOVQCC DX, AX
	MOVQ    R11, sharedLo-16(SP)
	MOVQ    AX, sharedHi-24(SP)
	CMPQ    AX, R11
	CMOVQLT AX, R11
	CMPQ    BX, DI
	JLT     halve
	XORL    DI, DI

searched:
	MOVQ R10, CX
	SHRQ $const_childHintShift, CX
	ANDL $0x7FFF, CX
	JMP  found

byLength:
	MOVQ R11, DX
	CMPQ stored-40(SP), R9
	JNE  ordered
	MOVQ sharedLo-16(SP), R11

equal:
	MOVQ mid-32(SP), BX
	MOVL $1, DI
	JMP  searched

tagged:
	MOVQ DX, mid-32(SP)
	MOVL (CX)(DX*4), AX
	STORED_KEY
	MOVQ R14, DX
	MISMATCH(R9, loop3, differ3, done3)
	CMPQ DX, R9
	JGE  equal
	JMP  halveTails
