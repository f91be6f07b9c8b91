int step = 1;
