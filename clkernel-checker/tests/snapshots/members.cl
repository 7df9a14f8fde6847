typedef struct { int first[2], second[2]; } Pair;

kernel void k(global Pair *pair, int i) {
    pair->first[i] = 1;
}
