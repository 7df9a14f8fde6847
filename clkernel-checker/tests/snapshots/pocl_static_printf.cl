void greet(void) { printf("hello"); }

kernel void k() {
    greet();
}
