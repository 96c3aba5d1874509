package osmem

// HugePageBytes is the size of the huge pages that MakeHuge asks for.
const HugePageBytes = 2 << 20
