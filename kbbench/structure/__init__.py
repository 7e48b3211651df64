"""Structure recovery turns any parser's flat blocks into a section tree."""
