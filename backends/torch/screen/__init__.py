"""The screen: inductor with less overhead and unoptimised C++, for a campaign's first look."""
