typedef struct { int key, values[3]; } Record;

kernel void k(global Record *records, uchar i) {
    records[0].values[i % 3] = 1;
}
