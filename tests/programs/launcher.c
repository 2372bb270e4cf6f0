/* Runs values.c when that is a shared library. */
int library_main(int count, char **words);

int main(int count, char **words)
{
	return library_main(count, words);
}
