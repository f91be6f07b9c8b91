#include "assert.h"
