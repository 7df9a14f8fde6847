// Every driver's compiler predefines this macro, and the view at compile time does not.
#ifdef __CHAR16_TYPE__
#define ON_DEVICE
#endif

#ifdef ON_DEVICE
typedef int number;
#else
typedef float number;
#endif
