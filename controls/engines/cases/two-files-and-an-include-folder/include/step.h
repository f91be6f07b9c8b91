int step(void);
