// The body of walk64 and walk32, which define:
//
//	SIZE       the bytes in a key
//	CMP        a comparison of two keys
//	LOAD       a move of one key into a register, with its sign
//	BROADCAST  the key into every lane of Y0
//	COMPARE    the window from slot BX: two bits in AX for each lesser key
//	FIRST_KEYS the table of masks
//
// DI walk    R8 key    R9 ref    R10 low knot   R11 high knot   R12 step
// R13 level  R15 route    SI node    CX its keys    BX slot    AX DX R14 free

	MOVQ r+0(FP), R15
	MOVQ walks+8(FP), DI
	MOVQ Route_Step(R15), R12

walk:
	MOVQ Walk_Key(DI), R8
	MOVQ Walk_At(DI), R9
	MOVQ Walk_Low(DI), R10
	MOVQ Walk_High(DI), R11
	MOVQ Walk_Level(DI), R13
	BROADCAST

	PCALIGN $64
node:
	MOVL    R9, AX
	SHRL    $8, AX
	MOVQ    Route_Groups(R15), SI
	MOVQ    (SI)(AX*8), SI
	MOVBLZX R9, AX
	CMPQ    R13, Route_Locate(R15)
	JEQ     fetchAddress
	MOVQ    (SI)(AX*8), SI
	MOVQ    R9, CX
	SARQ    $const_childOffsetShift, CX
	MOVWLZX CX, AX
	SHLL    $const_offsetShift, AX
	ADDQ    AX, SI
	SARQ    $16, CX
	CMPQ    CX, $16
	JLE     curved

	// The first probe is a window around (key-low-1) * slots / (high-low), worked
	// out from the top 16 bits: DIVQ takes 90 cycles on Intel before Ice Lake.
	MOVQ    R11, R14
	SUBQ    R10, R14
	LEAQ    -1(R8), AX
	SUBQ    R10, AX
	CMPQ    AX, R14
	JAE     curved
	LZCNTQ  R14, BX
	SHLXQ   BX, R14, R14
	SHLXQ   BX, AX, AX
	SHRQ    $48, R14
	SHRQ    $48, AX
	MOVQ    Level_Lead(R13), DX
	ADDL    CX, DX
	IMULL   DX, AX
	XORL    DX, DX
	DIVL    R14
	XORL    BX, BX
	LEAQ    -16(CX), R14
	SUBQ    $8, AX
	CMOVQGT AX, BX
	CMPQ    BX, R14
	CMOVQGT R14, BX

	CMPQ       Level_Last(R13), $0
	JEQ        fetched
	CMPQ       R13, Route_KeysOnly(R15)
	JEQ        keysOnly
	LEAQ       8(BX), DX
	IMULQ      Level_PayloadBytes(R13), DX
	ADDQ       Level_PayloadsAt(R13), DX
	PREFETCHT0 -64(SI)(DX*1)
	PREFETCHT0 (SI)(DX*1)
	PREFETCHT0 63(SI)(DX*1)

keysOnly:
	CMPQ       R13, Route_Fetch(R15)
	JEQ        fetchWindow
	MOVQ       Route_Reach(R15), AX
	TESTQ      AX, AX
	JNE        fetchReach

fetched:
	CMPQ R13, Route_Fetch(R15)
	JEQ  pause

probe:
	COMPARE
	POPCNTL AX, AX
	LEAL    -1(AX), DX
	CMPL    DX, $31
	JAE     atEdge

count:
	SHRL $1, AX
	ADDQ AX, BX

found:
	TESTQ R12, R12
	JEQ   recorded
	MOVQ  R9, Step_Child(R12)
	MOVQ  BX, Step_Slot(R12)
	SUBQ  $Step__size, R12

recorded:
	MOVQ  Level_PayloadBytes(R13), DX
	IMULQ BX, DX
	ADDQ  Level_PayloadsAt(R13), DX
	LOAD  (SI)(BX*SIZE), AX
	CMPQ  Level_Lead(R13), $0
	JEQ   leaf

	// The keys on either side are the child's knots.
	MOVQ    (SI)(DX*1), R9
	CMPQ    BX, CX
	CMOVQLT AX, R11
	XORL    DX, DX
	SUBQ    $1, BX
	CMOVQGE BX, DX
	LOAD    (SI)(DX*SIZE), AX
	CMOVQGE AX, R10
	SUBQ    $Level__size, R13
	JMP     node

leaf:
	MOVQ R9, Walk_At(DI)
	CMPQ BX, CX
	JGE  next
	CMPQ AX, R8
	JNE  next
	ADDQ DX, SI
	MOVQ SI, Walk_Payload(DI)
	PREFETCHT0 (SI)

next:
	ADDQ $Walk__size, DI
	DECQ count+16(FP)
	JNE  walk
	VZEROUPPER
	RET

	// The answer is at an edge of the window, or beyond it. Step one window that
	// way; if that is not enough, halving is quicker than more steps.
atEdge:
	TESTL AX, AX
	JNE   above
	TESTQ BX, BX
	JEQ   found
	XORL  AX, AX
	SUBQ  $15, BX
	CMOVQLT AX, BX
	JMP   step

above:
	LEAQ    -16(CX), R14
	CMPQ    BX, R14
	JEQ     count
	ADDQ    $15, BX
	CMPQ    BX, R14
	CMOVQGT R14, BX

step:
	CMPQ       Level_Last(R13), $0
	JEQ        stepped
	LEAQ       8(BX), DX
	IMULQ      Level_PayloadBytes(R13), DX
	ADDQ       Level_PayloadsAt(R13), DX
	PREFETCHT0 -64(SI)(DX*1)
	PREFETCHT0 (SI)(DX*1)
	PREFETCHT0 63(SI)(DX*1)

stepped:
	COMPARE
	POPCNTL AX, AX
	LEAL    -1(AX), DX
	CMPL    DX, $31
	JB      count

	// Without a good guess: prefetch, narrow down to one window, and compare.
curved:
	ANDL       $0x7FFF, CX
	XORL       BX, BX
	CMPQ       Level_Last(R13), $0
	JEQ        search
	MOVQ       CX, R14
	CMPQ       Level_Lead(R13), $0
	JEQ        curvedLeaf
	IMULQ      $SIZE, R14 // the eighths of the keys, near which the search reads first
	SHRQ       $3, R14
	LEAQ       -SIZE(SI)(R14*1), AX
	LEAQ       (AX)(R14*4), DX
	PREFETCHT0 (AX)
	PREFETCHT0 (AX)(R14*1)
	PREFETCHT0 (AX)(R14*2)
	PREFETCHT0 (DX)
	PREFETCHT0 (DX)(R14*1)
	PREFETCHT0 (DX)(R14*2)
	PREFETCHT0 -SIZE(SI)(R14*4)

search:
	CMPQ R13, Route_Fetch(R15)
	JEQ  pause
	CMPQ CX, $16
	JGT  many
	COMPARE
	LEAQ    FIRST_KEYS, DX
	MOVQ    r+0(FP), R15 // which a dynamically linked build has just used
	ANDL    (DX)(CX*4), AX
	POPCNTL AX, AX
	JMP     count

many:
	MOVQ CX, R14
	CMPQ CX, $128
	JLE  eighths

halve:
	MOVQ    R14, DX
	SHRQ    $1, DX
	SUBQ    DX, R14
	ADDQ    BX, DX
	LOAD    -SIZE(SI)(DX*SIZE), AX
	CMPQ    AX, R8
	CMOVQLT DX, BX
	CMPQ    R14, $128
	JA      halve

	// Seven probes that do not wait for each other leave at most 16 of the R14 keys.
	// They are (R14-16)/7 apart, rounded up; 586/4096 is a seventh.
eighths:
	SUBL  $10, R14
	IMULL $586, R14
	SHRL  $12, R14
	MOVQ  BX, DX
	PROBE
	PROBE
	PROBE
	PROBE
	PROBE
	PROBE
	PROBE
	LEAQ    -16(CX), R14
	CMPQ    BX, R14
	CMOVQGT R14, BX
	COMPARE
	POPCNTL AX, AX
	JMP     count

	// A series that appends at its own end needs no more than the leaf's last key.
curvedLeaf:
	TESTQ R12, R12
	JEQ   fetchEntries
	CMPQ  R13, Route_Fetch(R15)
	JEQ   fetchEntries
	CMP   -SIZE(SI)(CX*SIZE), R8
	JGE   fetchEntries
	MOVQ  CX, BX
	JMP   found

fetchEntries:
	ENTRIES(allKeys, allPayloads)
	JMP search

fetchReach:
	CMPQ    Level_Lead(R13), $0
	JNE     probe
	LEAQ    16(BX)(AX*1), R14
	CMPQ    R14, CX
	CMOVQGT CX, R14
	ENTRIES(nearKeys, nearPayloads)
	JMP     probe

fetchAddress:
	PREFETCHT0 (SI)(AX*8)
	JMP        pause

fetchWindow:
	PREFETCHT0 (SI)(BX*SIZE)
	PREFETCHT0 (8*SIZE)(SI)(BX*SIZE)
	PREFETCHT0 (15*SIZE)(SI)(BX*SIZE)

pause:
	MOVQ R9, Walk_At(DI)
	MOVQ R10, Walk_Low(DI)
	MOVQ R11, Walk_High(DI)
	MOVQ R13, Walk_Level(DI)
	JMP  next
