// C++ names: a method, and overloads. Usage: shapes NUMBER
#include <cstdlib>
#include <string>

namespace geo
{
struct Square {
	int side;

	__attribute__((noinline)) int area(int scale) const;
};

int Square::area(int scale) const
{
	return side * side * scale;
}

__attribute__((noinline)) long grow(int by)
{
	return static_cast<long>(std::to_string(by).size());
}

__attribute__((noinline)) long grow(long by, int again)
{
	return by + again;
}
} // namespace geo

int main(int count, char **words)
{
	int number = count > 1 ? static_cast<int>(std::strtol(words[1], nullptr, 0)) : 0;
	geo::Square square{ number };

	return square.area(2) + geo::grow(number) + geo::grow(number + 1L, 7) == 0;
}
