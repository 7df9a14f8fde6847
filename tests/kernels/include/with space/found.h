#define FOUND 300
