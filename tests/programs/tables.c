/* Looks into arrays by an index that is known only as it runs. */
struct row {
	int next;
	const char *name;
	int steps[3];
};

long squares[] = { 0, 1, 4 };
struct row rows[] = { { 1, "zero", { 1, 2, 3 } },
		      { 2, "one", { 4, 5, 6 } },
		      { 0, "two", { 7, 8, 9 } } };

__attribute__((noipa)) long look(const short *table, int i, const struct row *row)
{
	return table[i] + squares[i] + *rows[row->next].name;
}

int main(void)
{
	short table[] = { 10, 20, 30 };

	for (int i = 0; i < 3; i++)
		look(table, i, &rows[i]);
	return 0;
}
