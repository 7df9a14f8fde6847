// What cannot be checked is refused, for that kernel alone.

static int factorial(int n) {
    return n < 2 ? 1 : n * factorial(n - 1);
}

static int *dangling(void) {
    int gone = 1;
    return &gone;
}

typedef struct Node {
    global struct Node *next;
    int value;
} Node;

//: [1] over 1 -> gives 7
kernel void is_sound(global int *out) {
    *out = 7;
}

//: [1] over 1 -> refused recurs
kernel void recurses(global int *out) {
    *out = factorial(*out);
}

//: [1] over 1 -> refused asm
kernel void assembles(global int *out) {
    __asm__ volatile("nop");
}

//: 64 over 1 -> refused integer
kernel void forges(ulong address) {
    *(global int *)address = 7;
}

//: [2] over 1 -> refused pointer
kernel void follows(global Node *list) {
    list->next->value = 7;
}

//: [1] over 1 -> refused pointer
kernel void outlives(global int *out) {
    *out = *dangling();
}

//: [1] over 1 -> refused pointer
kernel void puns_a_pointer(global int *out) {
    union { global int *pointer; ulong bits; } both = {out};
    both.bits += 4096;
    *both.pointer = 7;
}

//: [1] over 1 -> refused printf
kernel void prints_a_number_as_text(global int *out) {
    printf("%s\n", *out);
}
